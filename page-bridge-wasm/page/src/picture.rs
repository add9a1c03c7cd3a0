//! Encodes a part of a canvas as an image that fits a number of bytes.

use vtable_tools::image::{Image, ImageType, JPEG_QUALITY, Picture, smaller_scale};
use vtable_tools::{Code, Result};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use crate::clock::keep_alive;
use crate::dom::document;
use crate::dom::geometry::Rect;
use crate::js::{Js, thrown};

/// A canvas that belongs to no page.
pub struct Drawing {
    pub canvas: HtmlCanvasElement,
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

    fn redraw(&self, width: u32, height: u32) -> Result<HtmlCanvasElement> {
        let canvas: HtmlCanvasElement = document().create_element("canvas").map_err(thrown)?.unchecked_into();
        canvas.set_width(width);
        canvas.set_height(height);
        // Null for a canvas that is too large.
        let context = context_of(&canvas)?;
        let (width, height) = (f64::from(width), f64::from(height));
        for colour in &self.backdrop {
            context.set_fill_style_str(colour);
            context.fill_rect(0.0, 0.0, width, height);
        }
        Js::of(&context).set("imageSmoothingQuality", "high")?;
        let Rect { x, y, width: from_width, height: from_height } = self.part;
        context
            .draw_image_with_html_canvas_element_and_sw_and_sh_and_dx_and_dy_and_dw_and_dh(
                &self.canvas,
                x,
                y,
                from_width,
                from_height,
                0.0,
                0.0,
                width,
                height,
            )
            .map_err(thrown)?;
        Ok(canvas)
    }
}

pub fn context_of(canvas: &HtmlCanvasElement) -> Result<CanvasRenderingContext2d> {
    let context = canvas.get_context("2d").map_err(thrown)?;
    let context: CanvasRenderingContext2d = context
        .ok_or_else(|| Code::PageError.error("The browser gave no canvas to draw on."))?
        .unchecked_into();
    Ok(context)
}

fn pixels(length: f64) -> u32 {
    (length.round() as u32).max(1)
}

fn encode(canvas: &HtmlCanvasElement, media_type: ImageType) -> Result<Image> {
    let url = canvas.to_data_url_with_type_and_encoder_options(media_type.media_type(), &JPEG_QUALITY.into());
    let prefix = format!("data:{};base64,", media_type.media_type());
    match url.as_ref().ok().and_then(|url| url.strip_prefix(&prefix)) {
        Some(base64) => Ok(Image { media_type, base64: base64.into() }),
        None => Err(Code::Unsupported.error(
            "The browser won't let this canvas be read, as happens when it shows an image from another origin. \
             Use vtable_read_cells.",
        )),
    }
}
