//! The one check that turns a tool's name and loose arguments into a typed call.

use serde_json::Value;

use crate::argument::Argument;
use crate::catalog::page::{BridgeCall, Run};
use crate::catalog::vtable::VtableCall;
use crate::files::FileArguments;
use crate::limits::{DEFAULT_IMAGE_RESULT_BYTES, DEFAULT_RESULT_BYTES, MAX_RESULT_BYTES, MIN_RESULT_BYTES};
use crate::wire::Arguments;
use crate::{Call, Code, Effect, Int, Result, TabId, Tool, catalog, clip};

pub(crate) type MaxBytes = Int<MIN_RESULT_BYTES, MAX_RESULT_BYTES>;

/// A call whose arguments have been checked.
#[derive(Debug)]
pub struct Request {
    /// Its declaration.
    pub tool: &'static Tool,
    /// The tab that it names. Always there for a writing tool.
    pub tab: Option<TabId>,
    /// The most bytes that its result may have.
    pub max_bytes: usize,
    /// The files that it names.
    pub files: FileArguments,
    /// Its own arguments.
    pub call: Call,
}

impl Request {
    /// Checks `args` against the declaration of the tool called `name`.
    pub fn check(name: &str, args: &Arguments) -> Result<Self> {
        let tool = catalog::find(name)?;
        if let Some(unknown) = args.keys().find(|key| !tool.takes(key)) {
            let accepted: Vec<_> = tool.parameters().map(|p| p.name).collect();
            let accepted = if accepted.is_empty() { "none".into() } else { accepted.join(", ") };
            return Err(Code::BadArguments
                .error(format!("{name} has no argument `{}`. It takes: {accepted}.", clip(unknown, 60))));
        }
        let reader = Reader { tool, args };
        let default_bytes =
            if tool.returns_image() { DEFAULT_IMAGE_RESULT_BYTES } else { DEFAULT_RESULT_BYTES };
        let request = Self {
            tool,
            call: (tool.read)(&reader)?,
            files: FileArguments::read(tool, &reader)?,
            tab: if tool.is_writing() { Some(reader.get("tab")?) } else { reader.get("tab")? },
            max_bytes: reader.get::<Option<MaxBytes>>("max_bytes")?.map_or(default_bytes as usize, Int::get),
        };
        if let Some((run, tab)) = request.as_run() {
            run.check_steps(tab, |_| Ok(()))?;
            run.check_room(request.max_bytes)?;
        }
        Ok(request)
    }

    /// Its own arguments and its tab, if it is a `page_run`.
    pub fn as_run(&self) -> Option<(&Run, &TabId)> {
        match &self.call {
            Call::Page(BridgeCall::Run(run)) => Some((run, self.tab.as_ref()?)),
            _ => None,
        }
    }

    /// Whether a lost reply leaves the caller in doubt. A preview or a listing by a writing tool does not.
    pub fn may_change_page(&self) -> bool {
        self.tool.is_writing() && !self.call.only_looks()
    }

    /// For a write to the app's data, how to answer the native dialogs that it sets off.
    pub fn accepts_dialogs(&self) -> Option<bool> {
        match &self.call {
            Call::Vtable(VtableCall::Edit(edit)) => Some(edit.accept_dialog),
            Call::Page(BridgeCall::History(history)) => Some(history.accept_dialog),
            // A page's own tool that asks is asking the user.
            Call::Page(_) => None,
            _ => (self.tool.effect == Effect::Writes).then_some(false),
        }
    }
}

/// Hands a declaration its arguments one by one.
pub(crate) struct Reader<'a> {
    tool: &'static Tool,
    args: &'a Arguments,
}

impl Reader<'_> {
    pub(crate) fn get<T: Argument>(&self, name: &str) -> Result<T> {
        let value = self.args.get(name).unwrap_or(&Value::Null);
        T::read(value).map_err(|expected| {
            Code::BadArguments.error(if value.is_null() {
                let about = self.tool.parameters().find(|p| p.name == name).map_or("", |p| p.description);
                format!("{} needs `{name}`. {about}", self.tool.name)
            } else {
                format!("`{name}` must be {expected}, not {}.", clip(&value.to_string(), 60))
            })
        })
    }
}
