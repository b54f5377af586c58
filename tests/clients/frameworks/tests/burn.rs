//! The manual's recipe for burn.

use burn::tensor::wgpu::WgpuSetup;
use burn::tensor::{Device, Tensor};
use wgsl_dbg::{AttachedGpu, Kind};

#[test]
fn kernels_are_checked_and_each_is_timed_alone() -> Result<(), Box<dyn std::error::Error>> {
    let AttachedGpu { instance, adapter, device, queue, dbg, .. } = AttachedGpu::open()?;
    let setup = WgpuSetup { backend: adapter.get_info().backend, instance, adapter, device, queue };
    let device = Device::wgpu_options().setup(setup).init()?;

    dbg.set("check", "nan")?;
    dbg.set("time", "pipeline")?;
    let values = Tensor::<1>::from_floats([4.0, 9.0, -1.0], &device);
    let result = (values.clone().sqrt() + values).into_data().try_into_vec::<f32>()?;
    assert!(result[..2] == [6.0, 12.0] && result[2].is_nan(), "{result:?}");

    let log = dbg.read()?;
    let failure = log.failures().next().expect("the root of -1 is found");
    assert!(failure.kind() == Kind::Nan && failure.message().contains("sqrt"), "{log}");
    assert!(log.passes().len() >= 2);
    for pass in log.passes() {
        let [pipeline] = &pass.pipelines[..] else { panic!("{pass:?}") };
        assert!(pass.label.is_some() && pass.label == pipeline.label, "{pass:?}");
    }
    Ok(())
}
