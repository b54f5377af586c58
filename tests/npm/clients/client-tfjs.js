import "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";

/** A convolution, a pooling, a product and a softmax. */
export async function network() {
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  if (!(await tf.setBackend("webgpu"))) throw new Error("tfjs has no WebGPU backend");
  const values = (...shape) => tf.tensor(Array.from({ length: shape.reduce((a, b) => a * b) }, (_, index) => Math.sin(index)), shape);
  const features = tf.maxPool(tf.relu(tf.conv2d(values(1, 16, 16, 3), values(3, 3, 3, 4), 1, "same")), 2, 2, "valid");
  return Array.from(await tf.softmax(tf.matMul(tf.reshape(features, [4, 64]), values(64, 10))).data());
}
