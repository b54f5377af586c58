import bevy_pbr::render::forward_io::VertexOutput;
import package::shaders::waves::wave;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    console.log("uv", in.uv);
    return vec4(in.uv, wave(in.uv).height, 1.0);
}
