//! `browser_session`, and the browser that each session lives in.

use std::sync::Arc;

use serde::Serialize;
use vtable_tools::catalog::browser::{Open, Session as Args, SessionAction};
use vtable_tools::wire::ResultJson;
use vtable_tools::{Code, Result, TabId, clip};

use super::cdp::transport::Endpoint;
use super::context::BrowserContext;
use super::instance::{Browser, Kind};
use super::{Shared, display, process};
use crate::files::Files;
use crate::files::storage_state::Login;
use crate::json;
use crate::limits::MAX_SESSIONS;

const UNNAMED: &str = "default";

pub struct Sessions {
    shared: Arc<Shared>,
    all: Vec<Session>,
    browsers: Vec<Arc<Browser>>,
}

struct Session {
    name: String,
    /// False for the one that a browser's tabs share when they name none.
    is_named: bool,
    /// What it starts with, also after a crash.
    login: Login,
    path: Option<String>,
    /// None until a page is opened in it, since only that says which browser it is for.
    context: Option<Arc<BrowserContext>>,
}

#[derive(Serialize)]
struct Listing<'a> {
    sessions: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    browser: Option<&'static str>,
    tabs: Vec<TabId>,
}

#[derive(Serialize)]
struct Done {
    name: String,
    #[serde(flatten)]
    file: Option<File>,
}

/// All that a result says of a saved login.
#[derive(Serialize)]
struct File {
    path: String,
    cookies: usize,
    origins: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<&'static str>,
}

impl File {
    fn of(path: &str, login: &Login) -> Self {
        let has_databases = login.origins.iter().any(|storage| !storage.databases.is_empty());
        let warnings =
            has_databases.then_some("The file's IndexedDB data is not restored.").into_iter().collect();
        Self { path: path.into(), cookies: login.cookies.len(), origins: login.origins.len(), warnings }
    }
}

impl Sessions {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, all: Vec::new(), browsers: Vec::new() }
    }

    pub async fn handle(&mut self, args: &Args, files: &Files) -> Result<ResultJson> {
        self.forget_crashed().await;
        let (name, path) = (args.name.as_deref(), args.path.as_deref());
        match (args.action, name, path) {
            (SessionAction::List, None, None) => Ok(json(&self.list())),
            (SessionAction::Create, Some(name), _) => {
                self.create(name, path, files).await.map(|done| json(&done))
            }
            (SessionAction::Save, _, Some(path)) => {
                let session = &self.all[self.position(name)?];
                let login = match &session.context {
                    Some(context) => context.login().await?,
                    None => session.login.clone(),
                };
                files.write_login(path, &login, args.overwrite).await?;
                Ok(json(&Done { name: session.name.clone(), file: Some(File::of(path, &login)) }))
            }
            (SessionAction::Close, _, None) => {
                let Session { name, context, .. } = self.all.remove(self.position(name)?);
                self.close_context(context.as_ref()).await;
                self.end_unused().await;
                Ok(json(&Done { name, file: None }))
            }
            _ => Err(Code::BadArguments.error(
                "list takes nothing more; create needs `name`; save needs `path`; close takes only `name`.",
            )),
        }
    }

    /// The context in which `browser_open` is to make its tab. Starts the browser if need be.
    pub async fn context_for(&mut self, args: &Open) -> Result<Arc<BrowserContext>> {
        self.forget_crashed().await;
        let asked = match (&args.cdp_url, args.headless) {
            (Some(_), Some(_)) => {
                return Err(Code::BadArguments.error("A joined browser is as it is: leave out `headless`."));
            }
            (Some(url), None) => Some(Kind::Joined(Endpoint::parse(url)?)),
            (None, headless) => headless.map(|headless| if headless { Kind::Headless } else { Kind::Headed }),
        };
        let named = args.session.as_deref().map(|name| self.position(Some(name))).transpose()?;
        if let Some(context) = named.and_then(|position| self.all[position].context.clone()) {
            return Some(context.clone())
                .filter(|_| asked.is_none_or(|asked| asked.is(&context.browser.kind)))
                .ok_or_else(|| {
                    Code::Conflict.error(format!(
                        "That session is in a {} browser. Save it, and create another from the file.",
                        context.browser.kind.name()
                    ))
                });
        }
        let browser = self.browser(asked).await?;
        if let Some(position) = named {
            let context = BrowserContext::create(browser, &self.all[position].login).await?;
            return Ok(self.all[position].context.insert(context).clone());
        }
        let mut unnamed = self
            .all
            .iter()
            .filter(|session| !session.is_named)
            .filter_map(|session| session.context.as_ref());
        if let Some(context) = unnamed.find(|context| Arc::ptr_eq(&context.browser, &browser)) {
            return Ok(context.clone());
        }
        let context = match browser.kind {
            Kind::Joined(_) => BrowserContext::of_user(browser),
            _ => BrowserContext::create(browser, &Login::default()).await?,
        };
        let mut names =
            std::iter::once(UNNAMED.to_owned()).chain((2..).map(|number| format!("{UNNAMED}-{number}")));
        let name = names.find(|name| self.position(Some(name)).is_err()).unwrap_or_default();
        self.all.push(Session {
            name,
            is_named: false,
            login: Login::default(),
            path: None,
            context: Some(context.clone()),
        });
        Ok(context)
    }

    /// The name of a context's session, and the file that it was created from.
    pub fn describe(&self, context: &Arc<BrowserContext>) -> Option<(String, Option<String>)> {
        let is_its =
            |session: &&Session| session.context.as_ref().is_some_and(|own| Arc::ptr_eq(own, context));
        self.all.iter().find(is_its).map(|session| (session.name.clone(), session.path.clone()))
    }

    pub async fn close_all(&mut self) {
        for Session { context, .. } in std::mem::take(&mut self.all) {
            self.close_context(context.as_ref()).await;
        }
        self.end_unused().await;
    }

    /// Ends each browser that has neither a tab nor a named session.
    pub async fn end_unused(&mut self) {
        let named =
            self.all.iter().filter(|session| session.is_named).filter_map(|session| session.context.clone());
        let contexts: Vec<_> =
            named.chain(self.shared.windows().iter().map(|window| window.context.clone())).collect();
        for browser in self
            .browsers
            .iter()
            .filter(|browser| !contexts.iter().any(|context| Arc::ptr_eq(&context.browser, browser)))
        {
            browser.end().await;
        }
        self.forget_crashed().await;
    }

    async fn forget_crashed(&mut self) {
        for browser in self.browsers.extract_if(.., |browser| !browser.cdp.is_connected()).collect::<Vec<_>>()
        {
            browser.end().await;
        }
        self.all.retain_mut(|session| {
            session.context.take_if(|context| !context.browser.cdp.is_connected()).is_none()
                || session.is_named
        });
    }

    /// If no kind is asked for, one that the hub runs already will do.
    async fn browser(&mut self, asked: Option<Kind>) -> Result<Arc<Browser>> {
        let fits = |browser: &&Arc<Browser>| match &asked {
            Some(kind) => kind.is(&browser.kind),
            None => !matches!(browser.kind, Kind::Joined(_)),
        };
        if let Some(browser) = self.browsers.iter().find(fits) {
            return Ok(browser.clone());
        }
        let kind = asked.unwrap_or(if process::has_screen() { Kind::Headed } else { Kind::Headless });
        if kind == Kind::Headed && !process::has_screen() {
            return Err(display::refusal());
        }
        let browser = Browser::start(kind, self.shared.clone()).await?;
        self.browsers.push(browser.clone());
        Ok(browser)
    }

    async fn close_context(&self, context: Option<&Arc<BrowserContext>>) {
        let Some(context) = context else { return };
        for window in self.shared.windows().iter().filter(|window| Arc::ptr_eq(&window.context, context)) {
            window.close().await;
        }
        context.dispose().await;
    }

    async fn create(&mut self, name: &str, path: Option<&str>, files: &Files) -> Result<Done> {
        if name.is_empty() || name.chars().count() > 40 || name.contains(char::is_control) {
            return Err(Code::BadArguments.error("`name` must be 1 to 40 characters on one line."));
        } else if self.position(Some(name)).is_ok() {
            return Err(Code::Conflict.error(format!("There is a session `{name}` already. Close it first.")));
        } else if self.all.len() >= MAX_SESSIONS {
            return Err(Code::Busy.error(format!("There are {MAX_SESSIONS} sessions already. Close one.")));
        }
        let login = match path {
            Some(path) => files.read_login(path).await?,
            None => Login::default(),
        };
        let done = Done { name: name.into(), file: path.map(|path| File::of(path, &login)) };
        self.all.push(Session {
            name: name.into(),
            is_named: true,
            login,
            path: path.map(Into::into),
            context: None,
        });
        Ok(done)
    }

    fn list(&self) -> Listing<'_> {
        let windows = self.shared.windows();
        let tabs_in = |context: &Arc<BrowserContext>| {
            let own = windows.iter().filter(|window| Arc::ptr_eq(&window.context, context));
            own.filter_map(|window| window.tab_of(&window.target)).collect()
        };
        let sessions = self.all.iter().map(|Session { name, context, .. }| Listed {
            name,
            browser: context.as_ref().map(|context| context.browser.kind.name()),
            tabs: context.as_ref().map(tabs_in).unwrap_or_default(),
        });
        Listing { sessions: sessions.collect() }
    }

    fn position(&self, name: Option<&str>) -> Result<usize> {
        let names: Vec<_> = self.all.iter().map(|session| session.name.as_str()).collect();
        match name {
            None if names.len() == 1 => Ok(0),
            None if names.len() > 1 => {
                Err(Code::Ambiguous.error(format!("Pass `name`: one of {}.", names.join(", "))))
            }
            _ => names.iter().position(|own| Some(*own) == name).ok_or_else(|| {
                Code::NotFound.error(format!(
                    "There is no session `{}`; browser_session creates one. There are: [{}].",
                    clip(name.unwrap_or(UNNAMED), 40),
                    names.join(", ")
                ))
            }),
        }
    }
}
