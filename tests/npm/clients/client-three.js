import { uv, wgslFn } from "three/tsl";
import * as THREE from "three/webgpu";

async function stage(canvas) {
  const renderer = new THREE.WebGPURenderer({ canvas });
  await renderer.init();
  if (!renderer.backend.isWebGPUBackend) throw new Error("three.js fell back to WebGL");
  const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera(50, 1, 0.1, 100)];
  camera.position.z = 4;
  const light = new THREE.DirectionalLight(0xffffff, 3);
  light.position.set(1, 2, 3);
  scene.add(light, new THREE.AmbientLight(0x404060));
  return { renderer, scene, camera };
}

async function pixels({ renderer, scene, camera }) {
  const target = new THREE.RenderTarget(64, 64);
  renderer.setRenderTarget(target);
  renderer.render(scene, camera);
  return Array.from(await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 64));
}

export async function litMesh(canvas) {
  const world = await stage(canvas);
  world.scene.add(new THREE.Mesh(new THREE.TorusKnotGeometry(), new THREE.MeshStandardMaterial({ color: 0xff8040, roughness: 0.4 })));
  return pixels(world);
}

async function tinted(canvas, statement) {
  const world = await stage(canvas);
  const tint = wgslFn(`fn tint(at: vec2f) -> vec4f { ${statement} return vec4f(at, 0.5, 1.0); }`);
  const material = Object.assign(new THREE.MeshBasicNodeMaterial(), { colorNode: tint({ at: uv() }) });
  world.scene.add(new THREE.Mesh(new THREE.PlaneGeometry(3, 3), material));
  return pixels(world);
}

export const silentFunction = (canvas) => tinted(canvas, "");
export const printingFunction = (canvas) => tinted(canvas, 'console.log("uv %.1f", at);');

/** Leaves `window.frames1000`, which draws 1,000 meshes some times, and gives the CPU's milliseconds for each. */
export async function manyMeshes(canvas) {
  const { renderer, scene, camera } = await stage(canvas);
  const geometry = new THREE.BoxGeometry(0.02, 0.02, 0.02);
  const materials = Array.from({ length: 10 }, (_, index) => new THREE.MeshStandardMaterial({ color: index * 0x182838 }));
  const meshes = Array.from({ length: 1000 }, (_, index) => {
    const mesh = new THREE.Mesh(geometry, materials[index % 10]);
    mesh.position.set((index % 32) / 16 - 1, Math.floor(index / 32) / 16 - 1, 0);
    return mesh;
  });
  scene.add(...meshes);
  window.frames1000 = async (count) => {
    const times = [];
    while (count--) {
      await new Promise(requestAnimationFrame);
      meshes.forEach((mesh) => (mesh.rotation.y += 0.01));
      const begun = performance.now();
      renderer.render(scene, camera);
      // What the debugger leaves to a microtask counts too.
      await Promise.resolve();
      times.push(performance.now() - begun);
      await renderer.backend.device.queue.onSubmittedWorkDone();
    }
    return times;
  };
}
