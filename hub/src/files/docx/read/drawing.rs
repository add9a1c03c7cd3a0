//! Pictures, and the other things that a run can draw: charts, objects, shapes and text boxes.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use imagesize::ImageType;
use vtable_tools::Code;
use vtable_tools::document::Node;
use vtable_tools::limits::MAX_PICTURE_BYTES;
use vtable_tools::losses::quoted;

use super::inline::Line;
use super::xml::Element;
use super::{Package, Reader};
use crate::files::docx::EMUS_PER_PIXEL;

/// What has content but no picture of it: the element that tells it, and its name in a placeholder.
const GRAPHICS: [(&str, &str); 3] = [("chart", "Chart"), ("relIds", "Diagram"), ("OLEObject", "Object")];
/// A crop is given in thousandths of a percent.
const WHOLE: f64 = 100_000.0;

/// The files of a document's pictures.
pub struct Media<'a> {
    package: Package<'a>,
    parts: HashMap<&'a str, String>,
    room: usize,
    /// Kept so that one bad part is not unpacked for each use.
    faults: HashMap<&'a str, &'static str>,
}

impl<'a> Media<'a> {
    pub fn new(package: Package<'a>, parts: HashMap<&'a str, String>) -> Self {
        Self { package, parts, room: MAX_PICTURE_BYTES, faults: HashMap::new() }
    }

    /// The error says which pictures these are that can't be carried.
    fn data_url(&mut self, id: &'a str) -> Result<String, &'static str> {
        if let Some(fault) = self.faults.get(id) {
            return Err(fault);
        }
        self.unpack(id).inspect_err(|fault| self.faults.extend([(id, *fault)]))
    }

    fn unpack(&mut self, id: &str) -> Result<String, &'static str> {
        const MISSING: &str = "Pictures that the file only links to, or that are damaged,";
        let name = self.parts.get(id).ok_or(MISSING)?;
        let bytes = self.package.bytes(name, self.room / 4 * 3).map_err(|error| match error.code {
            Code::TooLarge => "Pictures past the 18 MiB that one document may have",
            _ => MISSING,
        })?;
        let format = match imagesize::image_type(&bytes) {
            Ok(ImageType::Png) => "png",
            Ok(ImageType::Jpeg) => "jpeg",
            Ok(ImageType::Gif) => "gif",
            Ok(ImageType::Webp) => "webp",
            Ok(ImageType::Bmp) => "bmp",
            _ if name.to_lowercase().ends_with(".svg") => "svg+xml",
            _ => return Err("Pictures that a browser can't show, such as EMF, WMF and TIFF,"),
        };
        let url = format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes));
        self.room = self.room.saturating_sub(url.len());
        Ok(url)
    }
}

impl<'a> Reader<'a> {
    /// What takes its place in the line.
    pub(super) fn drawing(&mut self, drawing: &'a Element, line: &mut Line<'a>) -> Vec<Node> {
        if drawing.all("rect").any(|shape| shape.attribute("hr").is_some()) {
            line.has_rule = true;
            return Vec::new();
        }
        let mut pictures = Vec::new();
        find_pictures(drawing, &mut pictures);
        let frame = drawing.child("inline").or(drawing.child("anchor"));
        let about = frame.and_then(|frame| frame.child("docPr"));
        // In a group each picture has its own size and description.
        let whole = frame.filter(|_| pictures.len() == 1 && drawing.find("wgp").is_empty());
        let mut nodes: Vec<_> = pictures.iter().map(|picture| self.picture(picture, whole)).collect();
        let text_boxes = drawing.find("txbxContent");
        let graphic = GRAPHICS.iter().find(|(name, _)| !drawing.find(name).is_empty());
        match graphic {
            Some((_, what)) if pictures.is_empty() && text_boxes.is_empty() => {
                let text = Node::placeholder(what, about.and_then(|about| about.attribute("descr")));
                self.losses.note_quoting("Charts, diagrams and objects became placeholders", quoted(&text));
                nodes.push(Node::of_text(&text, Vec::new()));
            }
            Some(_) => self.losses.note("Of embedded objects only their look was kept"),
            None if pictures.is_empty() && text_boxes.is_empty() => self.losses.note("Shapes were left out"),
            None => {}
        }
        if !text_boxes.is_empty() {
            self.losses.note("Text boxes became ordinary paragraphs");
            line.text_boxes.extend(text_boxes);
        }
        if !pictures.is_empty() && drawing.child("anchor").is_some() {
            self.losses.note("Floating pictures were put in line with the text");
        }
        nodes
    }

    /// `picture` is DrawingML's `pic`, or a shape of the older VML.
    fn picture(&mut self, picture: &'a Element, frame: Option<&'a Element>) -> Node {
        let first = |name| picture.find(name).into_iter().next();
        let about = frame.and_then(|frame| frame.child("docPr")).or(first("cNvPr"));
        let told = |name| about.and_then(|about| about.attribute(name));
        let mut image = Node::new("image", Vec::new());
        for (name, text) in [("alt", told("descr").or(picture.attribute("alt"))), ("title", told("title"))] {
            image.attrs.extend(text.filter(|text| !text.is_empty()).map(|text| (name.into(), text.into())));
        }
        // Word saves a bitmap beside each SVG, and other programs may not.
        let id = [("blip", "embed"), ("svgBlip", "embed"), ("imagedata", "id")]
            .into_iter()
            .find_map(|(element, name)| first(element)?.attribute(name).filter(|id| !id.is_empty()));
        let url = match self.media.data_url(id.unwrap_or_default()) {
            Ok(url) => url,
            Err(which) => {
                let text = image.picture_placeholder();
                self.losses.note_quoting(&format!("{which} became placeholders"), quoted(&text));
                return Node::of_text(&text, Vec::new());
            }
        };
        let (crop, transform) = (first("srcRect"), first("xfrm"));
        let kept = [["l", "r"], ["t", "b"]]
            .map(|sides| 1.0 - sides.iter().filter_map(|side| number(crop?, side)).sum::<f64>() / WHOLE);
        let is_turned = ["rot", "flipH", "flipV"]
            .iter()
            .any(|name| !matches!(transform.and_then(|own| own.attribute(name)), None | Some("0" | "false")));
        if is_turned || kept.iter().any(|share| *share < 0.99) {
            self.losses.note("Cropped or turned pictures are shown whole and upright");
        }
        let extent =
            frame.and_then(|frame| frame.child("extent")).or(transform.and_then(|own| own.child("ext")));
        for ((name, axis), share) in [("width", "cx"), ("height", "cy")].into_iter().zip(kept) {
            let drawn = extent.and_then(|extent| number(extent, axis)).map(|emus| emus / EMUS_PER_PIXEL);
            let pixels =
                drawn.or_else(|| styled_pixels(picture, name)).map(|pixels| (pixels / share).round());
            if let Some(pixels) = pixels.filter(|pixels| (1.0..100_000.0).contains(pixels)) {
                image = image.with(name, pixels as u32);
            }
        }
        image.with("src", url)
    }
}

/// Those in a text box are found when its paragraphs are read.
fn find_pictures<'a>(parent: &'a Element, pictures: &mut Vec<&'a Element>) {
    for child in parent.children.iter().filter(|child| child.name != "txbxContent") {
        let has_image = child.child("imagedata").is_some_and(|image| image.attribute("id").is_some());
        if has_image || child.child("blipFill").is_some() {
            pictures.push(child);
        } else {
            find_pictures(child, pictures);
        }
    }
}

fn number(element: &Element, name: &str) -> Option<f64> {
    element.attribute(name)?.parse().ok()
}

/// Of a VML style such as `width:120pt;height:1in`.
fn styled_pixels(shape: &Element, name: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 4] = [("pt", 96.0 / 72.0), ("in", 96.0), ("cm", 96.0 / 2.54), ("px", 1.0)];
    let mut properties = shape.attribute("style")?.split(';').filter_map(|one| one.split_once(':'));
    let length = properties.find(|(own, _)| own.trim() == name)?.1.trim();
    UNITS.iter().find_map(|(unit, pixels)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * pixels))
}
