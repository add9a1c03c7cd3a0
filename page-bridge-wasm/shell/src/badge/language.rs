//! The badge in English and Chinese.

use bridge_page::dom::prefers_chinese;
use bridge_page::js::Js;
use vtable_tools::wire::Refusal;

use crate::link::Cause;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    pub fn of_page() -> Self {
        if prefers_chinese() { Self::Chinese } else { Self::English }
    }

    pub fn of<T>(self, (english, chinese): (T, T)) -> T {
        if self == Self::English { english } else { chinese }
    }

    pub fn tag(self) -> &'static str {
        self.of(("en", "zh-CN"))
    }

    /// With its digits grouped.
    pub fn number(self, count: usize) -> String {
        let grouped = Js::global()
            .get("Intl.NumberFormat")
            .construct((self.tag(),))
            .and_then(|format| format.call("format", (count,)));
        grouped.map_or_else(|_| count.to_string(), |grouped| grouped.text())
    }

    /// `unit` is the English singular, and what follows the number in Chinese.
    pub fn counted(self, count: usize, unit: (&str, &str)) -> String {
        let number = self.number(count);
        let plural = if count == 1 || self == Self::Chinese { "" } else { "s" };
        format!("{number} {}{plural}", self.of(unit))
    }

    /// A caller's name. The bridge's own programs have names that tell a user nothing.
    pub fn caller(self, name: &str) -> &str {
        match name {
            "cli" | "api" | "replay" | "hub page" => self.of(("An agent", "智能体")),
            "page" | "webmcp" => self.of(("This page's agent", "本页的智能体")),
            name => name,
        }
    }

    pub fn not_shown(self, count: usize) -> String {
        let changes = self.counted(count, ("more change", "处修改"));
        self.of((format!("{changes} not listed here."), format!("另有 {changes}未在此列出。")))
    }

    pub fn more_waiting(self, count: usize) -> String {
        self.of((format!("{count} more waiting"), format!("还有 {count} 个请求")))
    }

    pub fn time(self, iso: &str) -> String {
        let time = Js::global()
            .get("Date")
            .construct((iso,))
            .and_then(|date| date.call("toLocaleTimeString", (self.tag(),)));
        time.map(|time| time.text()).unwrap_or_default()
    }

    pub fn cause(self, cause: &Cause) -> String {
        if self == Self::English {
            let text = cause.to_string();
            let mut letters = text.chars();
            return letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters)
                .chain(['.'])
                .collect();
        }
        match cause {
            Cause::NoHubNamed => "未指定 hub。".into(),
            Cause::Detached => "页面已调用 detach()。".into(),
            Cause::NoToken => "此页面没有令牌。请打开 hub 输出的以 #token=… 结尾的链接。".into(),
            Cause::NotPaired => "扩展程序未与此 hub 配对。请运行 `vtable-hub extension`。".into(),
            Cause::Revoked => "用户已在扩展程序中关闭此网站。".into(),
            Cause::Refused(Refusal::BadToken) => {
                "hub 拒绝了页面令牌。运行 `vtable-hub snippet` 可查看正确的令牌。".into()
            }
            Cause::Refused(Refusal::BadMessage) => "hub 无法解析此页面发送的消息。".into(),
            Cause::Refused(Refusal::Slow) => "页面未及时发送令牌。".into(),
            Cause::Refused(Refusal::TabTaken) => "已有标签页使用此 ID。".into(),
            Cause::Refused(Refusal::Version) => "hub 与此页面的 bridge 版本不同，请刷新页面。".into(),
            Cause::Refused(Refusal::Full) => "hub 的标签页已满，请关闭一个。".into(),
            Cause::Asleep => "浏览器已使此页面休眠。".into(),
            Cause::Closed { url } => format!("{url} 上的 hub 已断开连接。"),
            Cause::NotOpened { url, message } => format!("浏览器拒绝打开 {url}。{message}"),
            Cause::Policy { url } => {
                format!("此页面的内容安全策略（CSP）阻止了连接。请将 {url} 加入 connect-src。")
            }
            Cause::NoOrigin => "hub 不接受本地文件页面。请用 `vtable-hub --static DIR` 提供此页面。".into(),
            Cause::OriginNotAllowed { origin } => {
                format!("hub 未允许此页面的来源。请运行 `vtable-hub allow {origin}`。")
            }
            Cause::LocalNetworkDenied { origin } => {
                format!("浏览器不允许 {origin} 访问本机。请在网站设置中允许本地网络访问。")
            }
            Cause::NoAnswerOrBlocked { url } => format!(
                "{url} 上没有 hub。请启动 `vtable-hub`，或已注册 shim 的智能体。如果 hub 已在运行，则此 http \
                 网站不在本地网络内，无法访问它；请改用 https 或 `vtable-hub extension`。"
            ),
            Cause::NoAnswer { url } => {
                format!("{url} 上没有 hub。请启动 `vtable-hub`，或已注册 shim 的智能体。")
            }
        }
    }
}
