//! What a client can read besides calling tools. The list is fixed; only reading may need a hub or a page.

use percent_encoding::percent_decode_str;
use rmcp::ErrorData;
use rmcp::model::{MetaObject, Resource, ResourceContents, ResourceTemplate};
use serde_json::{Map, Value, json};
use vtable_client::api::Caller;
use vtable_tools::catalog::reflect::Methods;
use vtable_tools::catalog::vtable::{Edit, Query};
use vtable_tools::limits::MAX_RESULT_BYTES;
use vtable_tools::wire::Arguments;
use vtable_tools::{Code, Error, Result, clip};

use crate::Backend;

/// How to use the tools, for a model.
pub const GUIDE: &str = include_str!("../guide.md");

/// The MCP App, as one document. Its scripts share a scope.
const VIEW: &str = concat!(
    include_str!("../app/head.html"),
    "<style>\n",
    include_str!("../app/style.css"),
    "</style>\n<body>\n<main></main>\n<script type=\"module\">\n",
    include_str!("../app/dom.js"),
    include_str!("../app/host.js"),
    include_str!("../app/chart.js"),
    include_str!("../app/query.js"),
    include_str!("../app/edit.js"),
    include_str!("../app/main.js"),
    "</script>\n</body>\n</html>\n",
);
const TOOLS_WITH_VIEW: [&str; 2] = [Query::TOOL.name, Edit::TOOL.name];

#[derive(Clone, Copy)]
enum Kind {
    Guide,
    Script,
    Methods,
    View,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Guide, Self::Script, Self::Methods, Self::View];

    fn uri(self) -> &'static str {
        match self {
            Self::Guide => "vtable://guide",
            Self::Script => "vtable://bridge.js",
            Self::Methods => "vtable://methods",
            Self::View => "ui://vtable/result.html",
        }
    }

    fn media_type(self) -> &'static str {
        match self {
            Self::Guide => "text/markdown",
            Self::Script => "text/javascript",
            Self::Methods => "application/json",
            Self::View => "text/html;profile=mcp-app",
        }
    }

    fn listed(self) -> Resource {
        let (name, description) = match self {
            Self::Guide => ("guide", "How to use the tools, with worked SQL recipes."),
            Self::Script => (
                "bridge.js",
                "The script that attaches a page. Over 1 MB, mostly base64: save it, don't read it.",
            ),
            Self::Methods => ("methods", "The methods of the live VTable instance in the primary tab."),
            Self::View => {
                ("result-view", "Shows the user a query as a table or chart, and an edit as a diff.")
            }
        };
        Resource::new(self.uri(), name).with_description(description).with_mime_type(self.media_type())
    }
}

pub(crate) fn list() -> Vec<Resource> {
    Kind::ALL.map(Kind::listed).into()
}

pub(crate) fn templates() -> Vec<ResourceTemplate> {
    let template = ResourceTemplate::new(format!("{}/{{table}}", Kind::Methods.uri()), "table-methods")
        .with_description("The methods of one table's VTable instance, for a page with several.")
        .with_mime_type(Kind::Methods.media_type());
    vec![template]
}

/// The `_meta` that names the view of a tool's results, if it has one. Clients without MCP Apps ignore it.
pub(crate) fn view_of(tool: &str) -> Option<MetaObject> {
    TOOLS_WITH_VIEW.contains(&tool).then(|| ui_meta(json!({ "resourceUri": Kind::View.uri() })))
}

fn ui_meta(settings: Value) -> MetaObject {
    MetaObject(Map::from_iter([("ui".into(), settings)]))
}

pub(crate) async fn read(uri: &str, backend: &impl Backend, caller: &Caller) -> Result<ResourceContents> {
    let table = uri.strip_prefix(Kind::Methods.uri()).and_then(|rest| rest.strip_prefix('/'));
    let kind = table.map(|_| Kind::Methods).or(Kind::ALL.into_iter().find(|kind| kind.uri() == uri));
    let kind = kind.ok_or_else(|| {
        let known = Kind::ALL.map(Kind::uri).join(", ");
        Code::NotFound.error(format!("There is no resource `{}`. Use one of: {known}.", clip(uri, 100)))
    })?;
    let text = match kind {
        Kind::Guide => GUIDE.to_owned(),
        Kind::Script => backend.bridge_script().await?,
        Kind::Methods => methods(table, backend, caller).await?,
        Kind::View => VIEW.to_owned(),
    };
    let contents = ResourceContents::text(text, uri).with_mime_type(kind.media_type());
    Ok(match kind {
        Kind::View => contents.with_meta(ui_meta(json!({ "prefersBorder": true }))),
        _ => contents,
    })
}

async fn methods(table: Option<&str>, backend: &impl Backend, caller: &Caller) -> Result<String> {
    let table = table.map(|name| percent_decode_str(name).decode_utf8_lossy());
    let args =
        Arguments::from_iter([("table".into(), json!(table)), ("max_bytes".into(), json!(MAX_RESULT_BYTES))]);
    match backend.call(Methods::TOOL.name, &args, caller, None).await {
        Ok(result) => Ok(result.get().to_owned()),
        Err(Error { code: Code::Ambiguous, message, .. }) => {
            Err(Code::Ambiguous.error(format!("{message} Then read {}/TABLE.", Kind::Methods.uri())))
        }
        Err(error) => Err(error),
    }
}

/// A read has no `isError`, so its failure is a protocol error, with the usual code and message as its data.
pub(crate) fn failure(error: Error) -> ErrorData {
    let data = Some(json!(error));
    match error.code {
        Code::NotFound => ErrorData::resource_not_found(error.message, data),
        _ => ErrorData::internal_error(error.message, data),
    }
}
