//! Calls that stand behind an MCP resource. They pass the same checks as a tool, and are in no tool list.

use crate::Replay;
use crate::declare::tools;

tools! {
    /// A call that looks at a library's objects rather than at their data.
    enum ReflectCall in Call::Reflect, in_page: true;

    /// List the methods of a live VTable instance, without running any.
    Reads "vtable_methods" Methods {
        /// Needed when the page shows several tables.
        table: Option<String>,
    } -> "`table`; `methods`, each with its `name` and number of `parameters`; the names of `accessors`."
    replay: Replay::NotRecorded,
    secrets: [];
}
