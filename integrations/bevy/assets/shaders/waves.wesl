struct Wave { radius: f32, height: f32 }

fn wave(uv: vec2<f32>) -> Wave {
    let radius = length(uv - 0.5);
    let result = Wave(radius, 0.5 + 0.5 * cos(radius * 60.0));
    console.log("in the import: %.2f", result);
    return result;
}
