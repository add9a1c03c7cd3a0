//! Pictures. The page sends each as a data URL, in a format that every word processor shows.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use imagesize::{ImageSize, ImageType};
use quick_xml::escape::escape;
use vtable_tools::document::Node;
use vtable_tools::losses::quoted;

use super::Writer;
use super::package::{Media, SCHEMAS};
use crate::files::docx::EMUS_PER_PIXEL;

const TWIPS_PER_PIXEL: f64 = 15.0;
/// Between the margins of the page, less a line.
const MAX_HEIGHT_PIXELS: f64 = 900.0;
const ATTRIBUTES: [&str; 5] = ["src", "alt", "title", "width", "height"];

fn decoded(url: &str) -> Option<(Media, ImageSize)> {
    let bytes = BASE64_STANDARD.decode(url.strip_prefix("data:")?.split_once(";base64,")?.1).ok()?;
    let format = match imagesize::image_type(&bytes).ok()? {
        ImageType::Png => "png",
        ImageType::Jpeg => "jpeg",
        ImageType::Gif => "gif",
        _ => return None,
    };
    let size = imagesize::blob_size(&bytes).ok().filter(|size| size.width > 0 && size.height > 0)?;
    Some((Media { format, bytes }, size))
}

/// In pixels: as the editor shows it, and shrunk to fit `room`.
fn extent(image: &Node, own: ImageSize, room: f64) -> [f64; 2] {
    let given = |name, whole: Option<f64>| {
        let value = image.attrs.get(name)?;
        let pixels = value.as_f64().or_else(|| match value.as_str()?.strip_suffix('%') {
            Some(share) => Some(share.parse::<f64>().ok()? / 100.0 * whole?),
            None => value.as_str()?.trim_end_matches("px").parse().ok(),
        });
        pixels.filter(|pixels| (1.0..100_000.0).contains(pixels))
    };
    let ratio = own.width as f64 / own.height as f64;
    let (width, height) = match (given("width", Some(room)), given("height", None)) {
        (Some(width), height) => (width, height.unwrap_or(width / ratio)),
        (None, Some(height)) => (height * ratio, height),
        (None, None) => (own.width as f64, own.height as f64),
    };
    let scale = (room / width).min(MAX_HEIGHT_PIXELS / height).min(1.0);
    [width * scale, height * scale]
}

/// Word refuses a whole file for one control character.
fn attribute(text: Option<&str>) -> String {
    let is_illegal = |character| matches!(character, '\0'..' ' | '\u{FFFE}' | '\u{FFFF}');
    escape(text.unwrap_or_default().replace(is_illegal, " ")).into()
}

impl Writer {
    /// `room` is the width of its line, in twentieths of a point.
    pub(super) fn picture(&mut self, image: &Node, properties: &str, room: usize) {
        let Some((media, size)) = image.string("src").and_then(decoded) else {
            let text = image.picture_placeholder();
            let address = image.string("src").filter(|address| !address.starts_with("data:"));
            self.losses.note_quoting(
                "Pictures that are too large, or that the page could not load or may not read, became placeholders",
                quoted(address.unwrap_or(&text)),
            );
            return self.run(&text, properties);
        };
        self.note_attributes(image, &ATTRIBUTES);
        let part = self.media.iter().position(|known| *known == media).unwrap_or_else(|| {
            self.media.push(media);
            self.media.len() - 1
        });
        self.pictures += 1;
        let [cx, cy] = extent(image, size, room as f64 / TWIPS_PER_PIXEL)
            .map(|pixels| (pixels * EMUS_PER_PIXEL).round() as u64);
        let (id, alt, title) =
            (self.pictures, attribute(image.string("alt")), attribute(image.string("title")));
        let drawing = format!("{SCHEMAS}/drawingml/2006");
        self.body += &format!(
            r#"<w:r><w:drawing><wp:inline xmlns:wp="{drawing}/wordprocessingDrawing" distT="0" distB="0" distL="0" distR="0"><wp:extent cx="{cx}" cy="{cy}"/><wp:docPr id="{id}" name="Picture {id}" descr="{alt}" title="{title}"/><a:graphic xmlns:a="{drawing}/main"><a:graphicData uri="{drawing}/picture"><pic:pic xmlns:pic="{drawing}/picture"><pic:nvPicPr><pic:cNvPr id="{id}" name="Picture {id}"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip r:embed="media{part}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="{cx}" cy="{cy}"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"#
        );
    }
}
