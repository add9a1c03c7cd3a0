//! What the browser does for one call, at the page's request. The page is not trusted: it gets input only for an
//! action, a picture only for a screenshot, and either only within its own part of its own window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::{BoxFuture, join_all};
use vtable_tools::host::{Area, FrameQuestion, Service};
use vtable_tools::image::{Image, ImageType, JPEG_QUALITY, LEAST_DENSITY, Picture, smaller_scale};
use vtable_tools::{Code, Effect, Request, Result};

use super::cdp::commands::{
    CaptureScreenshot, Clip, GetLayoutMetrics, InsertText, ReleaseObject, SetFileInputFiles,
};
use super::injected_bridge::{BadgeMode, InjectedBridge};
use super::window::Window;
use crate::lock;
use crate::tabs::ServiceHandler;

/// Four modifiers and a key.
const MAX_KEYS: usize = 5;

pub struct InputRequestHandler {
    window: Arc<Window>,
    bridge: Arc<InjectedBridge>,
    acts: bool,
    /// Empty unless the call is a screenshot.
    image_types: &'static [ImageType],
    max_bytes: usize,
    /// The full paths of the files that the call hands to the app.
    files: Vec<String>,
    has_acted: AtomicBool,
    pub picture: Mutex<Option<Picture>>,
}

impl ServiceHandler for InputRequestHandler {
    fn serve(self: Arc<Self>, service: Service) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let is_capture = matches!(service, Service::Capture { .. });
            let (is_allowed, mode) = if is_capture {
                (!self.image_types.is_empty(), BadgeMode::Hidden)
            } else {
                (self.acts, BadgeMode::Inert)
            };
            if !is_allowed {
                return Err(crate::tabs::not_served());
            }
            // Only the user may press the badge. Only a window's top document has one.
            let top = self.window.state.borrow().frames.serving(&self.window.target).cloned();
            let top = top.ok_or_else(crate::tabs::not_served)?;
            let outcome = async {
                top.move_badge(mode).await?;
                match service {
                    Service::Capture { area, room } => self.capture_masked(area, room).await,
                    input => self.act(input).await,
                }
            };
            let outcome = outcome.await;
            top.return_badge(mode);
            outcome
        })
    }
}

impl InputRequestHandler {
    pub fn new(
        window: Arc<Window>,
        bridge: Arc<InjectedBridge>,
        request: &Request,
        files: Vec<String>,
    ) -> Arc<Self> {
        let is_saved = request.files.image.is_some();
        let image_types = if request.tool.returns_image() { ImageType::choices(is_saved) } else { &[] };
        let (acts, (has_acted, picture)) = (request.tool.effect == Effect::Acts, Default::default());
        Arc::new(Self {
            window,
            bridge,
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
        let (window, reach) = (&self.window, |point| self.bridge.ask_parents(FrameQuestion::Reach, point));
        let focus = || self.bridge.ask_parents(|_| FrameQuestion::HasFocus, Area::default());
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
                acting().drag_files(step, at, self.files.clone()).await
            }
            Service::Choose => {
                let (object_id, cdp) = (self.bridge.requested_element().await?, &self.bridge.cdp);
                acting();
                let chosen = cdp
                    .call(SetFileInputFiles { files: self.files.clone(), object_id: object_id.clone() })
                    .await;
                cdp.notify(ReleaseObject { object_id });
                chosen.map(drop)
            }
            Service::Press(_) | Service::Capture { .. } => Err(crate::tabs::not_served()),
        }
    }

    /// Each bridge in the window has a mask of its own, and any of them may be in the picture.
    async fn capture_masked(self: &Arc<Self>, area: Area, room: usize) -> Result<()> {
        let handler = self.clone();
        // A task of its own, so that the grids are uncovered even if the call is given up.
        let task = tokio::spawn(async move {
            let bridges = || handler.window.state.borrow().frames.bridges().cloned().collect::<Vec<_>>();
            let picture = match mask_all(bridges(), true).await {
                Ok(()) => handler.capture(area, room).await,
                Err(error) => Err(error),
            };
            // Frames that loaded in the meantime are asked too.
            mask_all(bridges(), false).await.and(picture)
        });
        let picture = task.await.map_err(|_| crate::tabs::not_served())??;
        *lock(&self.picture) = Some(picture);
        Ok(())
    }

    async fn capture(&self, area: Area, room: usize) -> Result<Picture> {
        let (area, cdp) = (self.bridge.ask_parents(FrameQuestion::Locate, area).await?, &self.window.cdp);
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

async fn mask_all(bridges: Vec<Arc<InjectedBridge>>, is_starting: bool) -> Result<()> {
    let asked: Vec<_> = bridges.iter().map(|bridge| bridge.mask_grids(is_starting)).collect();
    join_all(asked).await.into_iter().collect()
}

fn size_of(image: &[u8]) -> (u32, u32) {
    imagesize::blob_size(image).map_or((0, 0), |size| (size.width as u32, size.height as u32))
}
