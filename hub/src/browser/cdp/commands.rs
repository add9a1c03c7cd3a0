//! The methods that the hub calls, with only the parameters and results that it uses.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, SessionId};

macro_rules! commands {
    ($($name:ident = $method:literal { $($field:ident: $type:ty),* } $(-> $output:ty)?;)+) => {$(
        #[serde_with::skip_serializing_none]
        #[derive(Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }

        impl Command for $name {
            const METHOD: &'static str = $method;
            type Output = commands!(@output $($output)?);
        }
    )+};
    (@output) => { IgnoredAny };
    (@output $output:ty) => { $output };
}

macro_rules! results {
    ($($name:ident { $($field:ident: $type:ty),* })+) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }
    )+};
}
pub(super) use results;

commands! {
    CloseBrowser = "Browser.close" {};
    SetDownloadBehavior = "Browser.setDownloadBehavior" { behavior: &'static str, browser_context_id: Option<String> };
    SetPermission = "Browser.setPermission" {
        permission: Permission, setting: &'static str, origin: String, browser_context_id: Option<String>
    };

    SetAutoAttach = "Target.setAutoAttach" {
        auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool, filter: Vec<TargetFilter>
    };
    CreateContext = "Target.createBrowserContext" { dispose_on_detach: bool } -> NewContext;
    DisposeContext = "Target.disposeBrowserContext" { browser_context_id: String };
    CreateTarget = "Target.createTarget" {
        url: &'static str, browser_context_id: Option<String>, background: bool
    } -> NewTarget;
    AttachToTarget = "Target.attachToTarget" { target_id: String, flatten: bool } -> NewSession;
    DetachFromTarget = "Target.detachFromTarget" { session_id: SessionId };
    CloseTarget = "Target.closeTarget" { target_id: String };

    EnablePage = "Page.enable" {};
    AddScript = "Page.addScriptToEvaluateOnNewDocument" { source: &'static str, run_immediately: bool };
    SetBypassCsp = "Page.setBypassCSP" { enabled: bool };
    Navigate = "Page.navigate" { url: String } -> Navigation;
    StopLoading = "Page.stopLoading" {};
    BringToFront = "Page.bringToFront" {};
    HandleDialog = "Page.handleJavaScriptDialog" { accept: bool, prompt_text: String };
    InterceptFileChooser = "Page.setInterceptFileChooserDialog" { enabled: bool };
    GetLayoutMetrics = "Page.getLayoutMetrics" {} -> LayoutMetrics;
    CaptureScreenshot = "Page.captureScreenshot" { format: &'static str, quality: Option<u32>, clip: Clip } -> Screenshot;

    EnableRuntime = "Runtime.enable" {};
    Resume = "Runtime.runIfWaitingForDebugger" {};
    AddBinding = "Runtime.addBinding" { name: &'static str };
    DiscardConsoleEntries = "Runtime.discardConsoleEntries" {};
    CallFunction = "Runtime.callFunctionOn" {
        function_declaration: String, execution_context_id: Option<i64>, object_id: Option<String>,
        arguments: Vec<Argument>, return_by_value: bool, await_promise: bool
    } -> Completion;
    Evaluate = "Runtime.evaluate" { expression: &'static str } -> Completion;
    ReleaseObject = "Runtime.releaseObject" { object_id: String };
    EnableLog = "Log.enable" {};

    GetFrameOwner = "DOM.getFrameOwner" { frame_id: String } -> FrameOwner;
    ResolveNode = "DOM.resolveNode" { backend_node_id: i64, execution_context_id: i64 } -> ResolvedNode;
    SetFileInputFiles = "DOM.setFileInputFiles" { files: Vec<String>, object_id: String };

    EnableNetwork = "Network.enable" { max_total_buffer_size: usize, max_post_data_size: usize };
    BypassServiceWorker = "Network.setBypassServiceWorker" { bypass: bool };
    DisableCache = "Network.setCacheDisabled" { cache_disabled: bool };
    EnableFetch = "Fetch.enable" { patterns: Vec<RequestPattern> };
    DisableFetch = "Fetch.disable" {};
    ContinueRequest = "Fetch.continueRequest" { request_id: String };
    FailRequest = "Fetch.failRequest" { request_id: String, error_reason: &'static str };
    GetResponseBody = "Fetch.getResponseBody" { request_id: String } -> ResponseBody;
    FulfillRequest = "Fetch.fulfillRequest" {
        request_id: String, response_code: u16, response_phrase: Option<&'static str>,
        response_headers: Option<Vec<Header>>, body: String
    };
    GetCookies = "Storage.getCookies" { browser_context_id: Option<String> } -> Cookies;
    SetCookies = "Storage.setCookies" { cookies: Vec<Cookie>, browser_context_id: Option<String> };

    EmulateFocus = "Emulation.setFocusEmulationEnabled" { enabled: bool };
    EmulateScreen = "Emulation.setDeviceMetricsOverride" {
        width: u32, height: u32, device_scale_factor: u32, mobile: bool
    };

    MouseEvent = "Input.dispatchMouseEvent" {
        r#type: &'static str, x: f64, y: f64, button: &'static str, buttons: u32, click_count: u32
    };
    KeyEvent = "Input.dispatchKeyEvent" {
        r#type: &'static str, modifiers: u32, key: String, code: String, windows_virtual_key_code: u32,
        text: Option<String>, commands: Vec<&'static str>
    };
    InsertText = "Input.insertText" { text: String };
    InterceptDrags = "Input.setInterceptDrags" { enabled: bool };
    DragEvent = "Input.dispatchDragEvent" { r#type: &'static str, x: f64, y: f64, data: DragData };
}

results! {
    NewContext { browser_context_id: String }
    NewTarget { target_id: String }
    NewSession { session_id: SessionId }
    Navigation { error_text: Option<String> }
    LayoutMetrics { css_visual_viewport: VisualViewport }
    VisualViewport { page_x: f64, page_y: f64 }
    Screenshot { data: String }
    Completion { result: Returned, exception_details: Option<IgnoredAny> }
    Returned { value: Option<Value>, object_id: Option<String> }
    FrameOwner { backend_node_id: i64 }
    ResolvedNode { object: Returned }
    ResponseBody { body: String, base64_encoded: bool }
    Cookies { cookies: Vec<Cookie> }
}

#[derive(Serialize)]
pub struct TargetFilter {
    pub r#type: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestPattern {
    pub resource_type: &'static str,
    pub request_stage: Stage,
}

#[derive(Serialize)]
pub enum Stage {
    Request,
    Response,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

#[derive(Default, Serialize)]
pub struct Permission {
    pub name: &'static str,
}

#[derive(Default, Serialize)]
pub struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub scale: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Argument {
    Value(Value),
    ObjectId(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DragData {
    /// Handed back to the browser as they came.
    pub items: Vec<Value>,
    #[serde(default)]
    pub files: Vec<String>,
    pub drag_operations_mask: i32,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// Seconds since 1970, or -1 for one that ends with the session.
    pub expires: f64,
    pub http_only: bool,
    pub secure: bool,
    pub same_site: Option<String>,
    pub partition_key: Option<PartitionKey>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartitionKey {
    pub top_level_site: String,
    pub has_cross_site_ancestor: bool,
}

impl SetAutoAttach {
    /// New targets of this type wait until they are resumed, so that the bridge gets in first.
    pub fn to(r#type: &'static str) -> Self {
        Self {
            auto_attach: true,
            wait_for_debugger_on_start: true,
            flatten: true,
            filter: vec![TargetFilter { r#type }],
        }
    }
}

impl EnableFetch {
    pub fn for_documents(stages: impl IntoIterator<Item = Stage>) -> Self {
        let pattern = |request_stage| RequestPattern { resource_type: "Document", request_stage };
        Self { patterns: stages.into_iter().map(pattern).collect() }
    }
}
