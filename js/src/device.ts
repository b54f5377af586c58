// Adapters, whose devices come out attached: with room for the log, which the page is not shown.

import { patchBindings } from "./bindings.js";
import { patchBundles } from "./bundles.js";
import { Driver } from "./driver.js";
import { patchPasses } from "./passes.js";
import { changed, patch } from "./patch.js";
import { patchPipelines } from "./pipelines.js";
import { patchResources } from "./resources.js";
import type { Session } from "./session.js";
import { patchShaders } from "./shaders.js";

type Limits = Record<string, number>;

const TIMESTAMPS = "timestamp-query";

function limitsOf({ limits }: GPUAdapter | GPUDevice): Limits {
  const all: Limits = {};
  for (const name in limits) {
    const value: unknown = Reflect.get(limits, name);
    if (typeof value === "number") all[name] = value;
  }
  return all;
}

export function patchAdapter(adapter: GPUAdapter, session: Session): void {
  patch(adapter, "requestDevice", (raw) => async function (descriptor = {}) {
    const [asked, features] = [{ ...descriptor.requiredLimits }, Array.from(descriptor.requiredFeatures ?? [])];
    const adapterLimits = limitsOf(this);
    const raised = session.engine.raiseLimits(JSON.stringify(asked), JSON.stringify(adapterLimits));
    const { required, shown } = JSON.parse(raised) as { required: Limits; shown: Limits };
    const addsTimestamps = this.features.has(TIMESTAMPS) && !features.includes(TIMESTAMPS);
    const requiredFeatures: GPUFeatureName[] = addsTimestamps ? [...features, TIMESTAMPS] : features;
    const device = await raw.call(this, changed(descriptor, { requiredFeatures, requiredLimits: { ...asked, ...required } }));

    const { vendor, architecture, description, isFallbackAdapter } = this.info;
    const [limits, all] = [limitsOf(device), [...device.features]];
    const name = description || `${vendor} ${architecture}`.trim();
    const facts = {
      adapter: { name, backend: "webgpu", device_type: isFallbackAdapter ? "Cpu" : "Other", features: all, limits },
      adapterLimits,
      pageBindGroups: shown.maxBindGroups ?? limits.maxBindGroups,
    };
    const driver = new Driver(device, session.engine, facts, () => {
      session.deliver();
    });
    session.add(driver);
    [patchBindings, patchPipelines, patchBundles, patchResources].forEach((apply) => {
      apply(driver);
    });
    patchShaders(driver, isFallbackAdapter);
    patchPasses(driver, all.includes(TIMESTAMPS));

    // A library may choose its kernels by these, so it must see what it would have.
    const get = (real: GPUSupportedLimits, key: string | symbol): unknown => Reflect.get(Object.hasOwn(shown, key) ? shown : real, key);
    Object.defineProperty(device, "limits", { value: new Proxy(device.limits, { get }) });
    if (addsTimestamps) Object.defineProperty(device, "features", { value: new Set(all.filter((name) => name !== TIMESTAMPS)) });
    return device;
  });
}
