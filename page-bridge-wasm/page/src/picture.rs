//! Encodes a part of a canvas as an image that fits a number of bytes.

use vtable_tools::image::{Image, ImageType, JPEG_QUALITY, Picture, smaller_scale};
use vtable_tools::{Code, Result};

use crate::clock::keep_alive;
use crate::dom::geometry::Rect;
use crate::js::Js;

/// A canvas that belongs to no page.
pub struct Drawing {
    pub canvas: Js,
    /// The part to keep, in the canvas's pixels.
    pub part: Rect,
    /// CSS colours that show through it, from the back to the front.
    pub backdrop: Vec<String>,
}

impl Drawing {
    /// The largest picture whose base64 fits in `room`, in the first of `types` that does, at `least_scale` or
    /// more.
    pub fn fit(&self, room: usize, types: &[ImageType], least_scale: f64) -> Result<Picture> {
        let mut scale = 1.0;
        loop {
            let (width, height) = (pixels(self.part.width * scale), pixels(self.part.height * scale));
            let canvas = self.redraw(width, height)?;
            let mut smallest = usize::MAX;
            for &media_type in types {
                let image = encode(&canvas, media_type)?;
                if image.base64.len() <= room {
                    return Ok(Picture::new(image, scale, |_| (width, height)));
                }
                smallest = smallest.min(image.base64.len());
                keep_alive();
            }
            scale = smaller_scale(scale, least_scale, smallest, room)?;
        }
    }

    fn redraw(&self, width: u32, height: u32) -> Result<Js> {
        let canvas = Js::global().get("document").call("createElement", ("canvas",))?;
        canvas.set("width", width)?;
        canvas.set("height", height)?;
        let context = canvas.call("getContext", ("2d",))?;
        for colour in &self.backdrop {
            context.set("fillStyle", colour)?;
            context.call("fillRect", (0, 0, width, height))?;
        }
        context.set("imageSmoothingQuality", "high")?;
        let Rect { x, y, width: from_width, height: from_height } = self.part;
        let numbers = [x, y, from_width, from_height, 0.0, 0.0, width.into(), height.into()].map(Js::of);
        let arguments = [self.canvas.clone()].into_iter().chain(numbers).map(wasm_bindgen::JsValue::from);
        context.call("drawImage", arguments.collect::<js_sys::Array>()).map(|_| canvas)
    }
}

fn pixels(length: f64) -> u32 {
    (length.round() as u32).max(1)
}

fn encode(canvas: &Js, media_type: ImageType) -> Result<Image> {
    let url = canvas.call("toDataURL", (media_type.media_type(), JPEG_QUALITY)).map(|url| url.text());
    let prefix = format!("data:{};base64,", media_type.media_type());
    match url.as_ref().ok().and_then(|url| url.strip_prefix(&prefix)) {
        Some(base64) => Ok(Image { media_type, base64: base64.into() }),
        None => Err(Code::Unsupported.error(
            "The browser won't let this canvas be read, as happens when it shows an image from another origin. \
             Use vtable_read_cells.",
        )),
    }
}
