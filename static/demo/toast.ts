import { element } from "./dom.ts";

const SHOWN_FOR_MS = 5_000;
const toast = element("toast", HTMLElement);
let timer = 0;

export function showToast(message: string): void {
  toast.textContent = message;
  clearTimeout(timer);
  timer = window.setTimeout(() => toast.replaceChildren(), SHOWN_FOR_MS);
}
