//! The manual's recipe for eframe, in a real window.

use eframe::egui;
use eframe::egui_wgpu::WgpuSetupExisting;
use wgsl_dbg::AttachedGpu;

/// Fills its window with red, and closes after a few frames.
struct Red(u32);

impl eframe::App for Red {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        ui.painter().rect_filled(ui.max_rect(), 0.0, egui::Color32::RED);
        self.0 += 1;
        ui.ctx().request_repaint();
        if self.0 == 10 {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = eframe::NativeOptions::default();

    let AttachedGpu { instance, adapter, device, queue, dbg, .. } = AttachedGpu::open()?;
    options.wgpu_options.wgpu_setup = WgpuSetupExisting { instance, adapter, device, queue }.into();

    dbg.set("watch", "fs_main_gamma_framebuffer.out_color_gamma")?;
    dbg.set("pixel", "40,30")?;
    // A first read turns the echo off.
    dbg.poll()?;
    eframe::run_native("red", options, Box::new(|_| Ok(Box::new(Red(0)))))?;

    let log = dbg.read()?;
    let first = log.records().next().expect("the watch printed");
    assert_eq!((first.invocation().id, first.get(0)), ([40, 30, 0], Some([1.0f32, 0.0, 0.0, 1.0])), "{first}");
    assert!(log.records().last().unwrap().pass().frame >= 5, "presenting ends a frame");
    Ok(log.ensure_ok()?)
}
