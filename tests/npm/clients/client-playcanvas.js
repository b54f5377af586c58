import * as pc from "playcanvas";

export async function litBox(canvas) {
  const graphicsDevice = await pc.createGraphicsDevice(canvas, { deviceTypes: [pc.DEVICETYPE_WEBGPU] });
  if (!graphicsDevice.isWebGPU) throw new Error("PlayCanvas fell back to WebGL");
  const app = new pc.Application(canvas, { graphicsDevice });
  const colorBuffer = new pc.Texture(graphicsDevice, { width: 64, height: 64, format: pc.PIXELFORMAT_RGBA8, mipmaps: false });
  const add = (component, settings) => {
    const entity = new pc.Entity();
    entity.addComponent(component, settings);
    app.root.addChild(entity);
    return entity;
  };
  add("camera", { renderTarget: new pc.RenderTarget({ colorBuffer, depth: true }) }).setPosition(0, 0, 3);
  add("render", { type: "box" }).setEulerAngles(20, 35, 0);
  add("light", { castShadows: true, shadowResolution: 64 }).setEulerAngles(45, 30, 0);
  app.update(0);
  app.render();
  return Array.from(await colorBuffer.read(0, 0, 64, 64, { immediate: true }));
}
