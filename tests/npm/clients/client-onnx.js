import * as ort from "onnxruntime-web/webgpu";

/** The embedding that all-MiniLM-L6-v2 gives to the tokens of "hello world". */
export async function embed() {
  ort.env.wasm.numThreads = 1;
  ort.env.logLevel = "error";
  const session = await ort.InferenceSession.create("/minilm.onnx", { executionProviders: ["webgpu"], logSeverityLevel: 3 });
  const row = (...values) => new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
  const inputs = { input_ids: row(101, 7592, 2088, 102), attention_mask: row(1, 1, 1, 1), token_type_ids: row(0, 0, 0, 0) };
  return Array.from((await session.run(inputs)).last_hidden_state.data);
}
