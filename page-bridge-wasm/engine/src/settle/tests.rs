use serde_json::{Value as Json, json};

use super::*;
use crate::grid::memory::event_loop::{EventLoop, FRAME_MS, block_on, request};
use crate::run::User;

/// `qty` of the records 7 and 8 is set to 5 and 7.
fn settling(page: &Rc<EventLoop>) -> Settling {
    let write = |(id, qty): (&str, &str)| Write {
        key: [("id".into(), id.into())].into(),
        cell: Some(("qty".into(), qty.into())),
        fields: ["id", "qty", "event", "errors", "status"].map(Into::into).into(),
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
        ("POST /shops/7/update-item", json!({ "itemId": 8, "qty": 7 }), ["unsent", "refused"]),
        ("POST /items/7/update", json!({ "tenantId": 8, "qty": 5 }), ["refused", "unsent"]),
        ("POST /items/7", json!({ "event": "Gala", "qty": 5 }), ["refused", "unsent"]),
        ("POST /orders/7/lines/9", json!({ "note": "x" }), ["unsent"; 2]),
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
        (json!({ "qty": 5 }), json!({ "data": null, "error": { "message": "No." } }), "refused"),
        (json!({ "qty": 5 }), json!({ "code": 500, "msg": "Locked" }), "refused"),
        (json!({ "qty": 5 }), json!({ "errcode": 40001 }), "refused"),
        (json!({ "qty": 5 }), json!({ "code": 0, "msg": "ok" }), "saved"),
        (json!({ "qty": 5 }), json!({ "code": "200" }), "saved"),
        (json!({ "qty": 5 }), json!({ "id": 7, "status": "failed", "errors": ["Card declined"] }), "saved"),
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
fn a_lock_a_check_or_a_notice_is_not_the_save() {
    let put = |status| ("PUT /items/7", json!({ "qty": 5 }), status, Json::Null);
    let other = |line, content, status| (line, content, status, Json::Null);
    for (exchanges, expected) in [
        ([put(409), other("DELETE /items/7/lock", json!({}), 200)], "refused"),
        ([put(200), other("POST /items/7/notify", json!({}), 503)], "saved"),
        ([put(200), other("POST /items/7/history", json!({ "qty": 5 }), 503)], "saved"),
        ([other("POST /items/7/check", json!({ "qty": 5 }), 200), put(409)], "refused"),
        // Another change of the same cell, and of another cell in a copy of the whole record.
        ([put(200), other("PUT /items/7", json!({ "qty": 6 }), 409)], "saved"),
        ([put(409), other("PUT /items/7", json!({ "qty": 6 }), 200)], "refused"),
        ([put(200), other("PUT /items/7", json!({ "qty": 5, "price": -1 }), 422)], "saved"),
    ] {
        assert_eq!(fates(&exchanges)[0], expected, "{exchanges:?}");
    }
}

#[test]
fn the_answer_to_a_batch_may_refuse_some_of_its_records() {
    let content = json!([{ "id": 7, "qty": 5 }, { "id": 8, "qty": 7 }]);
    for (status, body, expected) in [
        (200, json!({ "ok": false, "updated": [7], "failures": [{ "id": 8 }] }), ["saved", "refused"]),
        (200, json!({ "failed": [7] }), ["refused", "saved"]),
        (
            207,
            json!({ "results": [{ "id": 7, "ok": true }, { "id": 8, "ok": false }] }),
            ["saved", "refused"],
        ),
        (200, json!([{ "id": 7, "error": "locked" }, { "id": 8 }]), ["refused", "saved"]),
        (200, json!({ "ok": false, "failures": [{ "id": 8 }] }), ["refused"; 2]),
        (409, json!({ "valid": [7], "conflicts": [8] }), ["refused"; 2]),
        (200, json!({ "failed": [], "count": 7 }), ["saved"; 2]),
    ] {
        assert_eq!(fates(&[("POST /batch", content.clone(), status, body.clone())]), expected, "{body}");
    }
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
