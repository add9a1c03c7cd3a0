//! A browser context: one set of cookies and local storage, and how it is saved and restored.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use vtable_tools::{Code, Result};

use super::cdp::Cdp;
use super::cdp::commands::{
    Argument, BypassServiceWorker, CallFunction, CloseTarget, CreateContext, DisposeContext, EnableFetch,
    EnableNetwork, Evaluate, GetCookies, Navigate, SetCookies, SetDownloadBehavior, Stage,
};
use super::instance::Browser;
use crate::files::storage_state::{Item, Login, Storage};
use crate::lock;
use crate::origin::Origin;

const MAX_ORIGINS: usize = 100;
/// Takes items to put into local storage, and returns all that it then holds.
const SYNC_LOCAL_STORAGE: &str = "(items) => {
    for (const { name, value } of items) localStorage.setItem(name, value);
    return Object.entries(localStorage).map(([name, value]) => ({ name, value }));
}";

pub struct BrowserContext {
    pub browser: Arc<Browser>,
    /// None for the user's own profile, in a browser that was joined.
    pub id: Option<String>,
    /// The origins whose local storage may hold something.
    origins: Mutex<BTreeSet<String>>,
}

impl BrowserContext {
    pub fn of_user(browser: Arc<Browser>) -> Arc<Self> {
        Arc::new(Self { browser, id: None, origins: Mutex::default() })
    }

    /// It is kept in the browser's memory, so no login reaches the profile on disk.
    pub async fn create(browser: Arc<Browser>, login: &Login) -> Result<Arc<Self>> {
        let id = Some(browser.cdp.call(CreateContext { dispose_on_detach: true }).await?.browser_context_id);
        // Downloads would land in the user's own folder.
        browser.cdp.notify(SetDownloadBehavior { behavior: "deny", browser_context_id: id.clone() });
        let context = Arc::new(Self { browser, id, origins: Mutex::default() });
        match context.restore(login).await {
            Ok(()) => Ok(context),
            Err(error) => {
                context.dispose().await;
                Err(Code::BadFile
                    .error(format!("The browser did not take the saved login. {}", error.message)))
            }
        }
    }

    pub fn note_visit(&self, origin: &str) {
        let mut origins = lock(&self.origins);
        if origin.parse::<Origin>().is_ok() && origins.len() < MAX_ORIGINS {
            origins.insert(origin.into());
        }
    }

    pub async fn dispose(&self) {
        if let Some(browser_context_id) = self.id.clone() {
            let _ = self.browser.cdp.call(DisposeContext { browser_context_id }).await;
        }
    }

    async fn restore(&self, Login { cookies, origins }: &Login) -> Result<()> {
        let cookies = cookies.iter().cloned().map(Into::into).collect();
        self.browser.cdp.call(SetCookies { cookies, browser_context_id: self.id.clone() }).await?;
        origins.iter().for_each(|storage| self.note_visit(&storage.origin));
        self.sync_local_storage(origins.clone()).await.map(drop)
    }

    /// Of a user's own profile, only what belongs to the sites that the hub's tabs have shown.
    pub async fn login(&self) -> Result<Login> {
        let visited = lock(&self.origins).clone();
        let mut cookies =
            self.browser.cdp.call(GetCookies { browser_context_id: self.id.clone() }).await?.cookies;
        let origins: Vec<Origin> = visited.iter().filter_map(|origin| origin.parse().ok()).collect();
        cookies.retain(|cookie| {
            self.id.is_some() || origins.iter().any(|origin| origin.gets_cookies_of(&cookie.domain))
        });
        let empty = |origin| Storage { origin, items: Vec::new(), databases: Vec::new() };
        let mut origins = self.sync_local_storage(visited.into_iter().map(empty).collect()).await?;
        origins.retain(|storage| !storage.items.is_empty());
        Ok(Login { cookies: cookies.into_iter().map(Into::into).collect(), origins })
    }

    /// Local storage is reached only from a page of its origin. The hub serves a blank one, so no server is asked.
    async fn sync_local_storage(&self, mut origins: Vec<Storage>) -> Result<Vec<Storage>> {
        if origins.is_empty() {
            return Ok(origins);
        }
        let (target_id, tab) = self.browser.new_target(self.id.clone(), true).await?;
        let visit_all = async {
            // Its answer shows that the blank page is up. Navigating sooner can crash the tab.
            tab.call(EnableNetwork::default()).await?;
            tab.notify(BypassServiceWorker { bypass: true });
            tab.call(EnableFetch::for_documents([Stage::Request])).await?;
            for storage in &mut origins {
                storage.items = sync_origin(&tab, storage).await?;
            }
            Ok(())
        };
        let visited: Result<()> = visit_all.await;
        self.browser.cdp.notify(CloseTarget { target_id });
        visited.map(|()| origins)
    }
}

async fn sync_origin(tab: &Cdp, Storage { origin, items, .. }: &Storage) -> Result<Vec<Item>> {
    tab.call(Navigate { url: origin.clone() }).await?;
    let object_id = tab.call(Evaluate { expression: "window" }).await?.result.object_id;
    let arguments = vec![Argument::Value(serde_json::to_value(items).unwrap_or(Value::Null))];
    let call = CallFunction {
        function_declaration: SYNC_LOCAL_STORAGE.into(),
        object_id,
        arguments,
        return_by_value: true,
        ..Default::default()
    };
    let done = tab.call(call).await?;
    let items = done
        .result
        .value
        .filter(|_| done.exception_details.is_none())
        .and_then(|items| serde_json::from_value(items).ok());
    items.ok_or_else(|| {
        Code::PageError.error(format!("The local storage of {origin} is full or out of reach."))
    })
}
