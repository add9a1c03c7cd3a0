//! Tools that run a browser, for pages that nobody has attached.

use crate::argument::choice;
use crate::declare::tools;
use crate::{Replay, TabId};

choice! {
    /// What `browser_session` is to do.
    SessionAction { List = "list", Create = "create", Save = "save", Close = "close" }
}

tools! {
    /// A call about the browsers that the hub runs.
    enum BrowserCall in Call::Browser, in_page: false;

    /// Open a page in a browser that the hub runs, and make it the primary. All tools work there, with trusted input.
    Browses "browser_open" Open {
        /// http or https.
        url: String,
        /// Default: true only where there is no screen.
        headless: Option<bool>,
        /// The name of a browser_session, whose logins to use.
        session: Option<String>,
        /// Join the browser at this local DevTools address.
        cdp_url: Option<String>,
        /// Add only 'wasm-unsafe-eval' to the page's Content Security Policy.
        allow_wasm: Option<bool>,
        /// Turn off the page's Content Security Policy.
        bypass_csp: Option<bool>,
        /// Navigate this tab instead of opening one.
        tab: Option<TabId>,
    } -> "`tab`, `url`, `title`, the HTTP `status`, `session`, and `frames`: `[{tab, frame}]`, those of other origins. \
          A `note` says if the browser is headless for want of a display."
    replay: Replay::Navigation,
    secrets: [];

    /// Keep separate sets of logins (cookies and storage) for browser_open.
    Saves "browser_session" Session {
        /// save writes the login to `path`; create with `path` starts from a saved login.
        action: SessionAction,
        /// The session. For save and close, default: the only one.
        name: Option<String>,
        /// A Playwright storage-state .json in the hub's files folder.
        path: Option<String>,
        /// Replace an existing file.
        overwrite: bool,
    } -> "For `list`: `sessions`: `[{name, browser, tabs}]`. Otherwise `name`, and with a file its `path`, the numbers \
          of `cookies` and `origins`, and `warnings`."
    replay: Replay::NotAStep,
    secrets: [];

    /// Close tabs that browser_open opened, and their browser. A joined browser is only disconnected.
    Browses "browser_close" Close {
        /// Default: all.
        tab: Option<TabId>,
    } -> "`closed`: the tabs."
    replay: Replay::NotAStep,
    secrets: [];
}
