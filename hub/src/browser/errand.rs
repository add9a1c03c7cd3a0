//! What the browser does for one call, at the page's request. The page is not trusted: it gets input only for an
//! action, a picture only for a screenshot, and either only within its own part of its own window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::{BoxFuture, join_all};
use vtable_tools::host::{Area, FrameQuestion, Service, Stance};
use vtable_tools::image::{Image, ImageType, JPEG_QUALITY, LEAST_DENSITY, Picture, smaller_scale};
use vtable_tools::{Code, Effect, Request, Result};

use super::cdp::commands::{
    CaptureScreenshot, Clip, GetLayoutMetrics, InsertText, ReleaseObject, SetFileInputFiles,
};
use super::outpost::Outpost;
use super::window::Window;
use crate::lock;
use crate::tabs::Attendant;

/// Four modifiers and a key.
const MAX_KEYS: usize = 5;

pub struct Errand {
    window: Arc<Window>,
    outpost: Arc<Outpost>,
    acts: bool,
    /// Empty unless the call is a screenshot.
    image_types: &'static [ImageType],
    max_bytes: usize,
    /// The full paths of the files that the call hands to the app.
    files: Vec<String>,
    has_acted: AtomicBool,
    pub picture: Mutex<Option<Picture>>,
}

impl Attendant for Errand {
    fn serve(self: Arc<Self>, service: Service) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let is_capture = matches!(service, Service::Capture { .. });
            let (is_due, stance) = if is_capture {
                (!self.image_types.is_empty(), Stance::Hidden)
            } else {
                (self.acts, Stance::Inert)
            };
            if !is_due {
                return Err(crate::tabs::not_served());
            }
            // The badge is the user's alone. Only a window's top document has one.
            let top = self.window.state.borrow().frames.serving(&self.window.target).cloned();
            let top = top.ok_or_else(crate::tabs::not_served)?;
            let outcome = async {
                top.move_badge(stance).await?;
                match service {
                    Service::Capture { area, room } => self.capture_masked(area, room).await,
                    input => self.act(input).await,
                }
            };
            let outcome = outcome.await;
            top.return_badge(stance);
            outcome
        })
    }
}

impl Errand {
    pub fn new(
        window: Arc<Window>,
        outpost: Arc<Outpost>,
        request: &Request,
        files: Vec<String>,
    ) -> Arc<Self> {
        let is_saved = request.files.image.is_some();
        let image_types = if request.tool.returns_image() { ImageType::choices(is_saved) } else { &[] };
        let (acts, (has_acted, picture)) = (request.tool.effect == Effect::Acts, Default::default());
        Arc::new(Self {
            window,
            outpost,
            acts,
            image_types,
            max_bytes: request.max_bytes,
            files,
            has_acted,
            picture,
        })
    }

    /// Whether the page has been sent more than a move of the mouse.
    pub fn has_acted(&self) -> bool {
        self.has_acted.load(Ordering::Relaxed)
    }

    async fn act(&self, service: Service) -> Result<()> {
        let (window, reach) = (&self.window, |point| self.outpost.ask_parents(FrameQuestion::Reach, point));
        let focus = || self.outpost.ask_parents(|_| FrameQuestion::HasFocus, Area::default());
        let acting = || {
            self.has_acted.store(true, Ordering::Relaxed);
            window
        };
        match service {
            Service::Move(to) => window.move_mouse(reach(to).await?).await,
            Service::Click { at, is_right, is_double } => {
                let at = reach(at).await?;
                acting().click(at, is_right, is_double).await
            }
            Service::Drag(start, end) => {
                let (from, to) = (reach(start).await?, reach(end).await?);
                if reach(start).await? != from {
                    return Err(Code::Covered.error("Both ends of a drag must be in the viewport at once."));
                }
                acting().drag(from, to).await
            }
            Service::Press(keys) if keys.len() <= MAX_KEYS => {
                focus().await?;
                acting().press(&keys).await
            }
            Service::Insert(text) => {
                focus().await?;
                acting().cdp.call(InsertText { text }).await.map(drop)
            }
            Service::Carry(step, at) => {
                let at = reach(at).await?;
                acting().carry_files(step, at, self.files.clone()).await
            }
            Service::Choose => {
                let (object_id, cdp) = (self.outpost.subject().await?, &self.outpost.cdp);
                acting();
                let chosen = cdp
                    .call(SetFileInputFiles { files: self.files.clone(), object_id: object_id.clone() })
                    .await;
                cdp.tell(ReleaseObject { object_id });
                chosen.map(drop)
            }
            Service::Press(_) | Service::Capture { .. } => Err(crate::tabs::not_served()),
        }
    }

    /// Each bridge in the window has a mask of its own, and any of them may be in the picture.
    async fn capture_masked(self: &Arc<Self>, area: Area, room: usize) -> Result<()> {
        let errand = self.clone();
        // A task of its own, so that the grids are uncovered even if the call is given up.
        let task = tokio::spawn(async move {
            let outposts = || errand.window.state.borrow().frames.outposts().cloned().collect::<Vec<_>>();
            let picture = match veil_all(outposts(), true).await {
                Ok(()) => errand.capture(area, room).await,
                Err(error) => Err(error),
            };
            // A frame that has come meanwhile is asked too.
            veil_all(outposts(), false).await.and(picture)
        });
        let picture = task.await.map_err(|_| crate::tabs::not_served())??;
        *lock(&self.picture) = Some(picture);
        Ok(())
    }

    async fn capture(&self, area: Area, room: usize) -> Result<Picture> {
        let (area, cdp) = (self.outpost.ask_parents(FrameQuestion::Locate, area).await?, &self.window.cdp);
        let scrolled = cdp.call(GetLayoutMetrics {}).await?.css_visual_viewport;
        // Whole pixels are copied without a blur.
        let (x, y) = ((area.x + scrolled.page_x).round(), (area.y + scrolled.page_y).round());
        let (width, height) = (area.width.round().max(1.0), area.height.round().max(1.0));
        let (room, mut scale) = (room.min(self.max_bytes), 1.0);
        loop {
            let mut smallest = usize::MAX;
            for &media_type in self.image_types {
                let (format, quality) = match media_type {
                    ImageType::Png => ("png", None),
                    ImageType::Jpeg => ("jpeg", Some((JPEG_QUALITY * 100.0) as u32)),
                };
                let clip = Clip { x, y, width, height, scale };
                let base64 = cdp.call(CaptureScreenshot { format, quality, clip }).await?.data;
                if base64.len() <= room {
                    return Ok(Picture::new(Image { media_type, base64 }, scale, size_of));
                }
                smallest = smallest.min(base64.len());
            }
            scale = smaller_scale(scale, LEAST_DENSITY, smallest, room)?;
        }
    }
}

async fn veil_all(outposts: Vec<Arc<Outpost>>, is_starting: bool) -> Result<()> {
    let asked: Vec<_> = outposts.iter().map(|outpost| outpost.veil_grids(is_starting)).collect();
    join_all(asked).await.into_iter().collect()
}

fn size_of(image: &[u8]) -> (u32, u32) {
    imagesize::blob_size(image).map_or((0, 0), |size| (size.width as u32, size.height as u32))
}
