//! Damaged origins, pages, replays and logins end in a value or a refusal. `files/malformed.rs` has the files.

use serde_json::json;
use vtable_client::api::Caller;
use vtable_client::{Address, Token};
use vtable_mangle as mangle;

use crate::files::storage_state::Login;
use crate::origin::Origin;
use crate::runner::Plan;
use crate::site::{self, Site};

#[test]
fn an_origin_that_is_accepted_is_written_as_itself() {
    let samples =
        ["http://localhost:5173", "https://ERP.example.com:443", "http://[::1]:80", "http://127.0.0.1/a?b"];
    mangle::texts(&samples, 5000, |text| {
        let origins = [text.parse().ok(), Origin::of_url(text)];
        for origin in origins.iter().flatten() {
            assert_eq!(origin.to_string().parse::<Origin>().ok().as_ref(), Some(origin));
            origin.gets_cookies_of(text);
        }
        origins[0].as_ref().is_some_and(Origin::is_loopback)
    });
}

#[test]
fn addresses_tokens_and_callers() {
    mangle::texts(&["http://127.0.0.1:4399", "http://localhost:1/"], 3000, |text| {
        text.parse::<Address>().inspect(|address| assert!(address.socket().ip().is_loopback())).is_ok()
    });
    mangle::texts(&["agent%201%E4%BB%93"], 3000, |text| {
        assert!(String::from(Caller::from_header(text.as_bytes())).chars().count() <= 64);
        text.parse::<Token>().inspect(|token| assert!(token.matches(text))).is_ok()
    });
}

#[test]
fn a_page_only_gains_the_script_tag() {
    let html = "\u{feff}<?xml a?><!-- 1 --><!DOCTYPE html><html lang='>'><head a=\"b\"><script></script>";
    let wide: Vec<_> = html.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let damage = |rng: &mut mangle::Rng| match rng.bool() {
        true => mangle::text(rng, html).into_bytes(),
        false => mangle::bytes(rng, &wide),
    };
    mangle::run(3000, damage, |before| {
        let mut after = before.clone();
        let added = site::add_bridge(&mut after);
        let at = before.iter().zip(&after).take_while(|(one, other)| one == other).count();
        assert_eq!(after[at + added..], before[at..]);
        at > 8
    });
}

#[test]
fn an_address_never_opens_a_file_outside_the_site() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(root.path().join("site/a")).unwrap();
    for file in ["site/a/page.html", "site/.secret", "secret"] {
        std::fs::write(root.path().join(file), "").unwrap();
    }
    let site = Site::new(&root.path().join("site"), &[]).unwrap();
    mangle::texts(&["/a/page.html", "/a/../../secret", "/%2e%2e%2fsecret", "/.secret"], 3000, |path| {
        let is_open = site.open(path).is_ok();
        assert!(!(is_open && path.contains("secret")));
        is_open
    });
}

#[test]
fn replays() {
    let text = include_str!("replay/version-1.replay.json");
    let is_plan = |text: &str| Plan::read(text.as_bytes(), None, |_| Some("\"仓\"".into())).is_ok();
    mangle::texts(&[text], 500, is_plan);
    mangle::values(&[text.parse().unwrap()], 1500, |value| is_plan(&value.to_string()));
}

#[test]
fn no_refusal_of_a_login_quotes_it() {
    let cookie = json!({ "name": "a", "value": "hunter2", "domain": ".a.test", "path": "/", "expires": -1, "sameSite": "Lax" });
    let storage =
        json!({ "origin": "https://a.test", "localStorage": [{ "name": "b", "value": "hunter2" }] });
    let login = json!({ "cookies": [cookie], "origins": [storage] });
    let check = |text: &str| {
        let login =
            Login::parse(text.as_bytes()).inspect_err(|error| assert!(!error.message.contains("hunter2")));
        Login::is_in(text.as_bytes()) && login.is_ok()
    };
    mangle::texts(&[&login.to_string()], 2000, check);
    mangle::values(&[login], 2000, |value| check(&value.to_string()));
}
