//! The methods of a live instance. Only property descriptors are read, so no getter or method runs.

use std::iter;

use bridge_engine::reply::{Json, Reply};
use bridge_page::js::Js;
use serde::Serialize;
use vtable_tools::Result;
use vtable_tools::catalog::reflect::Methods;

use crate::listing::Listing;

/// A proxy can make a chain of prototypes endless.
const MAX_DEPTH: usize = 32;

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    methods: Vec<Method>,
    accessors: Vec<String>,
}

#[derive(Serialize)]
struct Method {
    name: String,
    parameters: Option<usize>,
}

pub fn handle(args: &Methods, listing: &Listing, reply: &Reply) -> Result<Json> {
    let bound = listing.pick(args.table.as_deref())?;
    let reflect = Js::global().get("Object");
    let describe = |object: &Js, name: &str| reflect.call("getOwnPropertyDescriptor", (object, name));
    let parent = |object: &Js| reflect.call("getPrototypeOf", (object,)).ok()?.present();
    let chain = iter::successors(Some(bound.grid.instance().clone()), parent).take(MAX_DEPTH);
    // The last is `Object.prototype`.
    let owners: Vec<_> = chain.filter(|owner| parent(owner).is_some()).collect();

    let names = Js::global().get("Set").construct(())?;
    for owner in &owners {
        for name in reflect.call("getOwnPropertyNames", (owner,))?.items() {
            names.call("add", (name,))?;
        }
    }
    let names = Js::global().get("Array").call("from", (names,))?.call("sort", ())?;
    let is_public = |name: &String| !name.starts_with('_') && name != "constructor";
    let mut body = Body { table: &bound.name, methods: Vec::new(), accessors: Vec::new() };
    for name in names.items().filter_map(|name| name.string()).filter(is_public) {
        let nearest = owners.iter().find_map(|owner| describe(owner, &name).ok()?.present());
        let Some(descriptor) = nearest else { continue };
        let value = descriptor.get("value");
        if value.is_function() {
            let parameters = describe(&value, "length")?.get("value").index();
            body.methods.push(Method { name, parameters });
        } else if !descriptor.has("value") {
            body.accessors.push(name);
        }
    }
    reply.sample(0, |_| &body)
}
