//! A report as the JUnit XML that CI systems read.

use super::report::{Report, StepReport, Verdict};

impl Report {
    /// One test case for each step.
    pub fn to_junit(&self) -> String {
        let (suite, [_, failures, skipped]) = (escaped(&self.name), self.counts());
        let setup_error = self.setup_error.iter().map(|setup_error| {
            let error = problem("error", setup_error);
            format!("    <testcase classname=\"{suite}\" name=\"Start the replay\">{error}</testcase>\n")
        });
        let cases: Vec<_> = setup_error.chain(self.steps.iter().map(|step| case(&suite, step))).collect();
        let totals = format!(
            "name=\"{suite}\" tests=\"{}\" failures=\"{failures}\" errors=\"{}\" skipped=\"{skipped}\" time=\"{:.3}\"",
            cases.len(),
            usize::from(self.setup_error.is_some()),
            self.time().as_secs_f64()
        );
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{}  \
             </testsuite>\n</testsuites>\n",
            cases.concat()
        )
    }
}

fn case(suite: &str, StepReport { number, title, time, verdict }: &StepReport) -> String {
    let body = match verdict {
        Verdict::Passed => String::new(),
        Verdict::Skipped => "<skipped/>".into(),
        Verdict::Failed { message, screenshot } => {
            // The form in which GitLab and Jenkins take a file to show beside a failure.
            let attach = |path: &String| format!("<system-out>[[ATTACHMENT|{}]]</system-out>", escaped(path));
            problem("failure", message) + &screenshot.as_ref().map(attach).unwrap_or_default()
        }
    };
    let (title, seconds) = (escaped(title), time.as_secs_f64());
    format!(
        "    <testcase classname=\"{suite}\" name=\"{number}. {title}\" time=\"{seconds:.3}\">{body}</testcase>\n"
    )
}

fn problem(tag: &str, message: &str) -> String {
    let message = escaped(message);
    format!("<{tag} message=\"{message}\">{message}</{tag}>")
}

/// Messages quote the page, which may hold markup, and characters that XML has no way to write.
fn escaped(text: &str) -> String {
    let mut xml = String::new();
    for letter in text.chars() {
        match letter {
            '<' | '>' | '&' | '"' | '\n' | '\r' | '\t' => xml.push_str(&format!("&#{};", u32::from(letter))),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => xml.push(char::REPLACEMENT_CHARACTER),
            _ => xml.push(letter),
        }
    }
    xml
}
