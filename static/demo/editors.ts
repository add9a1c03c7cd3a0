// Cell editors that store numbers. VTable's own hand over text, which it converts only in some cells.

import { InputEditor, type EditContext, type IEditor } from "@visactor/vtable-editors";
import type { NumberRule } from "./orders.ts";

/** `InputEditor`, with `getValue` widened: VTable stores whatever it returns. */
export const AnyValueInput: new () => Omit<InputEditor, "getValue" | "validateValue"> = InputEditor;

export class NumberEditor extends AnyValueInput implements IEditor {
  constructor(
    private readonly rule: NumberRule,
    private readonly onRefusal: (message: string) => void,
  ) {
    super();
  }

  getValue(): number {
    return toNumber(this.element?.value);
  }

  /** Judges the value that it is given, so that it also serves callers who never open the editor. */
  validateValue(value: unknown): boolean {
    const allowed = this.rule.allows(toNumber(value));
    if (!allowed) this.onRefusal(this.rule.message);
    return allowed;
  }
}

/** NaN for all but numbers and numeric text: `Number` alone would take a blank or null for 0. */
export function toNumber(value: unknown): number {
  return typeof value === "number" || (typeof value === "string" && value.trim()) ? Number(value) : NaN;
}

/** A drop-down that shows labels and stores the position of the chosen one. */
export class CodeEditor implements IEditor<number> {
  /** Shaped like `ListEditor`'s, which is where the bridge looks for a column's options. */
  readonly editorConfig: { values: number[] };
  private readonly select = document.createElement("select");

  constructor(labels: string[]) {
    this.editorConfig = { values: [...labels.keys()] };
    this.select.className = "cell-select";
    this.select.append(...labels.map((label) => new Option(label)));
  }

  onStart({ container, referencePosition: { rect }, value, endEdit }: EditContext<number>): void {
    for (const side of ["left", "top", "width", "height"] as const) this.select.style[side] = `${rect[side]}px`;
    this.select.selectedIndex = value;
    this.select.onchange = endEdit;
    container.append(this.select);
    this.select.focus();
  }

  onEnd(): void {
    this.select.remove();
  }

  isEditorElement(target: HTMLElement): boolean {
    return this.select.contains(target);
  }

  getValue(): number {
    return this.select.selectedIndex;
  }

  validateValue(value: unknown): boolean {
    return this.editorConfig.values.includes(toNumber(value));
  }
}
