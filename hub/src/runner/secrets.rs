//! Arguments that come from the environment, and keeping their values out of what a run prints.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use vtable_tools::steps::ENV;

const HIDDEN: &str = "***";
/// Messages cut long values short, so this much of a value's start counts as the value.
const REVEALING_CHARS: usize = 12;

#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Puts the variable's value in the place of `{"$env": NAME}`.
    pub fn resolve(
        &mut self,
        value: &mut Value,
        environment: &impl Fn(&str) -> Option<String>,
    ) -> Result<()> {
        let Some(name) = value.get(ENV) else { return Ok(()) };
        let Some(name) = name.as_str().filter(|_| value.as_object().is_some_and(|keys| keys.len() == 1))
        else {
            bail!("write a variable as {{\"{ENV}\": \"NAME\"}}");
        };
        // CI systems give an empty text for a secret that they don't have.
        let secret = environment(name)
            .filter(|secret| !secret.is_empty())
            .with_context(|| format!("the environment variable {name} is empty or not set; set it"))?;
        *value = secret.clone().into();
        let as_json = value.to_string();
        self.0.extend([as_json[1..as_json.len() - 1].to_owned(), secret]);
        Ok(())
    }

    pub fn hide(&self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            match self.0.iter().filter_map(|secret| revealing_prefix(rest, secret)).max() {
                Some(bytes) => {
                    shown.push_str(HIDDEN);
                    rest = &rest[bytes..];
                }
                None => {
                    shown.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        shown
    }
}

/// How many bytes of `secret` the text starts with, if they give it away.
fn revealing_prefix(text: &str, secret: &str) -> Option<usize> {
    let shared = || text.chars().zip(secret.chars()).take_while(|(one, other)| one == other);
    let bytes = shared().map(|(letter, _)| letter.len_utf8()).sum();
    (bytes == secret.len() || shared().count() >= REVEALING_CHARS).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_hidden_as_it_is_as_json_and_when_cut_short() {
        let (mut secrets, mut value) = (Secrets::default(), json!({ "$env": "KEY" }));
        secrets.resolve(&mut value, &|_| Some("correct \"horse\" battery".into())).unwrap();
        let message = format!("{} | {value} | correct \"horse\" b… | correct", value.as_str().unwrap());
        assert_eq!(secrets.hide(&message), "*** | \"***\" | ***… | correct");
    }
}
