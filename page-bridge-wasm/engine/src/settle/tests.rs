use serde_json::{Value as Json, json};

use super::*;
use crate::grid::memory::event_loop::{EventLoop, FRAME_MS, block_on, request};
use crate::run::User;

/// `qty` of the records 7 and 8 is set to 5 and 7.
fn settling(page: &Rc<EventLoop>) -> Settling {
    let write = |(id, qty): (&str, &str)| Write {
        key: [("id".into(), id.into())].into(),
        cell: Some(("qty".into(), qty.into())),
    };
    Settling::begin(page.observe(), [("7", "5"), ("8", "7")].map(write).into())
}

/// Whether it settled, and how long it waited.
fn wait_for(app: impl FnOnce(&Rc<EventLoop>)) -> (bool, f64) {
    let page = Rc::<EventLoop>::default();
    page.has_server.set(true);
    let mut settling = settling(&page);
    app(&page);
    (block_on(settling.wait(&Run::new(&User, None, false))), page.now.get())
}

fn fates(exchanges: &[(&str, Json, u16, Json)]) -> [&'static str; 2] {
    let page = Rc::<EventLoop>::default();
    let mut settling = settling(&page);
    for (line, content, status, body) in exchanges.iter().cloned() {
        page.send(request(line, content), 50.0, move || (status, body));
    }
    assert!(block_on(settling.wait(&Run::new(&User, None, false))));
    [0, 1].map(|write| match settling.saves.fate(write) {
        Fate::Unsent => "unsent",
        Fate::InFlight => "in flight",
        Fate::Answered { .. } => "saved",
        Fate::Refused { .. } => "refused",
    })
}

#[test]
fn a_refusal_falls_on_the_records_that_its_request_names() {
    for (line, content, expected) in [
        ("PUT /items/8", json!({ "qty": 7 }), ["unsent", "refused"]),
        ("PUT /orders/7/lines/8", json!({ "qty": 7 }), ["unsent", "refused"]),
        ("POST /save", json!({ "id": 8, "qty": 7, "customer": { "id": 7 } }), ["unsent", "refused"]),
        (
            "POST /graphql",
            json!({ "variables": { "itemId": 7, "field": "qty", "value": 5 } }),
            ["refused", "unsent"],
        ),
        ("POST /save", json!([{ "id": 7, "qty": 5 }, { "id": 8, "qty": 7 }]), ["refused"; 2]),
        ("PUT /document", json!({ "text": "encoded" }), ["refused"; 2]),
        ("PUT /items/9", json!({ "id": 9, "qty": 5 }), ["unsent"; 2]),
        ("POST /search", json!({ "page": 1 }), ["unsent"; 2]),
        ("POST /analytics", json!({ "id": 7, "qty": 5 }), ["unsent"; 2]),
        ("GET /items/7", json!({}), ["unsent"; 2]),
    ] {
        assert_eq!(fates(&[(line, content.clone(), 409, Json::Null)]), expected, "{line} {content}");
    }
}

#[test]
fn an_answer_of_200_may_be_a_refusal_unless_the_flag_is_a_field() {
    for (content, body, expected) in [
        (json!({ "qty": 5 }), json!({ "ok": false }), "refused"),
        (json!({ "qty": 5 }), json!({ "data": null, "errors": [{ "message": "No." }] }), "refused"),
        (json!({ "qty": 5 }), json!({ "errors": [], "error": null }), "saved"),
        (json!({ "qty": 5, "ok": false }), json!({ "qty": 5, "ok": false }), "saved"),
    ] {
        assert_eq!(fates(&[("PUT /items/7", content, 200, body.clone())])[0], expected, "{body}");
    }
}

#[test]
fn a_retry_overrules_a_failure_and_a_mere_mention_overrules_nothing() {
    let put = |status| ("PUT /items/7", json!({ "qty": 5 }), status, Json::Null);
    let mention = |status| ("POST /audit", json!({ "id": 7, "qty": 5 }), status, Json::Null);
    assert_eq!(
        [[put(401), put(200)], [put(409), mention(200)], [put(200), mention(500)]].map(|two| fates(&two)[0]),
        ["saved", "refused", "saved"]
    );
}

#[test]
fn an_app_that_starts_nothing_costs_two_frames() {
    assert_eq!(wait_for(|_| {}), (true, 2.0 * FRAME_MS));
    assert_eq!(wait_for(|page| drop(page.set_timeout(60_000.0, || {}))), (true, 2.0 * FRAME_MS));
}

#[test]
fn a_clock_and_a_toasts_timer_do_not_hold_an_edit() {
    fn tick(page: Rc<EventLoop>) {
        page.clone().set_timeout(100.0, move || tick(page));
    }
    let toast = |page: &Rc<EventLoop>| {
        page.messages.borrow_mut().push("Saved".into());
        page.set_timeout(3000.0, || {});
    };
    for (is_settled, waited) in [wait_for(|page| tick(page.clone())), wait_for(toast)] {
        assert!(is_settled && waited < 500.0, "{waited}");
    }
}

#[test]
fn a_debounce_that_outlasts_the_wait_is_pending() {
    assert!(!wait_for(|page| drop(page.set_timeout(8000.0, || {}))).0);
}
