//! A Rust program for the web that runs any shader, under `attach` or with the explicit runtime.
//! `tests/browser` drives it.

mod attached;
mod explicit;
mod scene;

use wasm_bindgen::prelude::*;
use wgsl_dbg::{Debugger, Session, Tracked, report, wgpu};

use scene::Scene;

#[wasm_bindgen]
pub struct Playground {
    scene: Scene,
    session: Session,
    explicit: Option<(Debugger, Tracked<wgpu::Buffer>)>,
}

#[wasm_bindgen]
impl Playground {
    /// The web has no `WGSL_DBG`, so the settings come from the page.
    pub async fn open(settings: &str, explicit: bool) -> Result<Playground, JsError> {
        let options = settings.parse()?;
        let instance = wgpu::Instance::default();
        if explicit {
            let scene = Scene::new(&instance).await?;
            let debugger = Debugger::with_options(&scene.device, &scene.queue, options)?;
            let data = debugger.track_buffer("data", scene.data.clone());
            Ok(Self { scene, session: Session::clone(&debugger), explicit: Some((debugger, data)) })
        } else {
            let (instance, dbg) = wgsl_dbg::attach_with(instance, options);
            Ok(Self { scene: Scene::new(&instance).await?, session: Session::clone(&dbg), explicit: None })
        }
    }

    /// Dispatches `x` by `y` workgroups, or draws one triangle to `x` by `y` pixels.
    ///
    /// Until the first [`read`](Self::read), the messages go to the browser's console.
    pub async fn run(&self, name: &str, source: &str, draw: bool, x: u32, y: u32) -> Result<(), JsError> {
        let scene = &self.scene;
        let errors = scene.device.push_error_scope(wgpu::ErrorFilter::Validation);
        match (&self.explicit, draw) {
            (None, false) => attached::dispatch(scene, name, source, [x, y]),
            (None, true) => attached::draw(scene, name, source, [x, y]),
            (Some((debugger, _)), false) => explicit::dispatch(debugger, scene, name, source, [x, y])?,
            (Some((debugger, _)), true) => explicit::draw(debugger, scene, name, source, [x, y])?,
        }
        errors.pop().await.map_or(Ok(()), |error| Err(JsError::new(&error.to_string())))
    }

    /// What was logged since the last read, in any of the report formats.
    pub async fn read(&self, format: &str) -> Result<String, JsError> {
        let log = self.session.read_async().await?;
        let mut text = Vec::new();
        report::write(&log, format.parse()?, &mut text)?;
        Ok(String::from_utf8(text)?)
    }
}
