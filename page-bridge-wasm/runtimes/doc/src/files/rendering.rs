//! Has the browser work out what only it can for a file: the pictures behind addresses, and colours by their names.

use bridge_page::clock::keep_alive;
use bridge_page::js::{self, Js};
use vtable_tools::Result;
use vtable_tools::document::Node;
use vtable_tools::limits::MAX_PICTURE_BYTES;

/// What every word processor shows.
const PORTABLE: [&str; 3] = ["data:image/png;base64,", "data:image/jpeg;base64,", "data:image/gif;base64,"];
/// For all pictures together. Those that the editor shows are in the cache.
const LOADING_MS: f64 = 10_000.0;
const POLL_MS: f64 = 20.0;
/// Of a picture's longer side, which is more than a page prints.
const MAX_PIXELS: f64 = 2400.0;
/// A larger PNG is most likely a photograph.
const MAX_PNG_BYTES: usize = 1 << 20;
const JPEG_QUALITY: f64 = 0.92;
/// The start of Exif's entry for the orientation, in both byte orders. Its value follows, and 1 is upright.
const ORIENTATION: [&str; 2] = ["\x01\x12\0\x03\0\0\0\x01\0", "\x12\x01\x03\0\x01\0\0\0"];
/// Of the base64 of a JPEG, within which cameras put that entry.
const HEADER_CHARS: usize = 8192;

/// A picture that can't be had keeps its address, and the hub says so.
pub async fn make_portable(root: &mut Node, owner: &Js) {
    let (mut images, mut marks) = (Vec::new(), Vec::new());
    collect(root, &mut images, &mut marks);
    if let Ok(context) = context_2d(owner) {
        marks.into_iter().for_each(|mark| name_colors_in_hex(mark, &context));
    }
    let loads: Vec<_> = images.iter().map(|image| load(image.string("src")?, owner)).collect();
    let deadline = js::now() + LOADING_MS;
    while loads.iter().flatten().any(|img| !img.get("complete").is_truthy()) && keep_alive() < deadline {
        js::sleep(POLL_MS).await;
    }
    let mut room = MAX_PICTURE_BYTES;
    for (image, img) in images.into_iter().zip(loads) {
        keep_alive();
        if let Some(Ok(Some((url, width)))) = img.map(|img| redrawn(&img, owner)) {
            image.attrs.insert("src".into(), url.into());
            if !image.attrs.contains_key("height") {
                image.attrs.entry("width").or_insert(width.into());
            }
        }
        let Some(url) = image.string("src").filter(|url| url.starts_with("data:")) else { continue };
        match room.checked_sub(url.len()).filter(|_| is_portable(url)) {
            Some(rest) => room = rest,
            None => drop(image.attrs.shift_remove("src")),
        }
    }
}

fn collect<'a>(node: &'a mut Node, images: &mut Vec<&'a mut Node>, marks: &mut Vec<&'a mut Node>) {
    if node.kind == "image" {
        return images.push(node);
    }
    marks.extend(&mut node.marks);
    node.content.iter_mut().for_each(|child| collect(child, images, marks));
}

fn is_portable(url: &str) -> bool {
    PORTABLE.iter().any(|start| url.starts_with(start))
}

/// A phone stores a photograph on its side and notes the turn, which browsers follow and word processors may not.
fn is_stored_turned(url: &str) -> bool {
    let Some(base64) = url.strip_prefix("data:image/jpeg;base64,") else { return false };
    let header = Js::global().call("atob", (base64.get(..HEADER_CHARS).unwrap_or(base64),));
    let header = header.ok().and_then(|bytes| bytes.string()).unwrap_or_default();
    let mut values = ORIENTATION.iter().filter_map(|entry| header.split_once(entry)?.1.chars().next());
    values.any(|value| ('\x02'..='\x08').contains(&value))
}

fn context_2d(owner: &Js) -> Result<Js> {
    owner.call("createElement", ("canvas",))?.call("getContext", ("2d",))
}

/// A canvas reads any CSS colour, gives it back in hex, and ignores what is none.
fn name_colors_in_hex(mark: &mut Node, context: &Js) {
    for name in ["color", "backgroundColor"] {
        let Some(css) = mark.string(name).filter(|css| !css.starts_with('#')) else { continue };
        let read = context.set("fillStyle", "transparent").and_then(|()| context.set("fillStyle", css));
        if let Some(hex) = read.ok().and(context.get("fillStyle").string()).filter(|hex| hex.starts_with('#'))
        {
            mark.attrs.insert(name.into(), hex.into());
        }
    }
}

/// The editor's own `<img>` won't do: the pixels of another origin can be read only if they were asked for with CORS.
fn load(url: &str, owner: &Js) -> Option<Js> {
    if is_portable(url) && !is_stored_turned(url) {
        return None;
    }
    let img = owner.call("createElement", ("img",)).ok()?;
    img.set("crossOrigin", "anonymous").and_then(|()| img.set("src", url)).ok().map(|()| img)
}

/// As a data URL, with its own width. None if it has not loaded.
fn redrawn(img: &Js, owner: &Js) -> Result<Option<(String, f64)>> {
    let [width, height] = ["naturalWidth", "naturalHeight"].map(|side| img.get(side).number().unwrap_or(0.0));
    if width * height == 0.0 || !img.get("complete").is_truthy() {
        return Ok(None);
    }
    let scale = (MAX_PIXELS / width.max(height)).min(1.0);
    let [across, down] = [width, height].map(|side| (side * scale).ceil());
    let context = context_2d(owner)?;
    let canvas = context.get("canvas");
    canvas.set("width", across)?;
    canvas.set("height", down)?;
    // The paper, since a JPEG has no transparency.
    context.set("fillStyle", "#fff")?;
    context.call("fillRect", (0, 0, across, down))?;
    context.call("scale", (across / width, down / height))?;
    context.set("imageSmoothingQuality", "high")?;
    context.call("drawImage", (img, 0, 0))?;
    let mut url = canvas.call("toDataURL", ())?;
    if url.len() > MAX_PNG_BYTES {
        url = canvas.call("toDataURL", ("image/jpeg", JPEG_QUALITY))?;
    }
    Ok(url.string().map(|url| (url, width)))
}
