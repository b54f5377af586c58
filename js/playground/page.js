// The playground's form. Each run has a worker of its own, so that a newer one can end it.

const STORAGE_KEY = "wgsl-dbg playground";

const form = document.querySelector("form");
const [status, failures, output] = ["[role=status]", "#failures", "#output"].map((name) => document.querySelector(name));
const fields = () => Object.fromEntries(new FormData(form));

function show(result) {
  [status.textContent, failures.textContent, output.textContent] = [result.status, result.failures ?? "", result.output ?? ""];
}

for (const [name, value] of Object.entries(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}"))) {
  if (form.elements[name]) form.elements[name].value = value;
}
form.oninput = () => localStorage.setItem(STORAGE_KEY, JSON.stringify(fields()));

let worker;
form.onsubmit = (event) => {
  event.preventDefault();
  worker?.terminate();
  show({ status: "Running…" });
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => show(data);
  worker.onerror = ({ message }) => show({ status: "The run could not start.", failures: message });
  worker.postMessage(fields());
};

if (!navigator.gpu) {
  form.querySelector("button").disabled = true;
  show({ status: "This browser has no WebGPU. It needs a recent one, and a page from HTTPS or localhost." });
}
