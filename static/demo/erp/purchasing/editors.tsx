// The editors of the lines grid.

import type { EditContext, IEditor } from "@visactor/vtable-editors";
import { DatePicker, message, Select } from "antd";
import dayjs from "dayjs";
import type { ReactNode } from "react";
import { createRoot, type Root } from "react-dom/client";
import { AnyValueInput, toNumber } from "../../editors.ts";
import { formatCount } from "../../format.ts";
import { items } from "./data.ts";

/** Marks a control's popup, which Ant Design puts at the end of the body, as part of the editor. */
const POPUP = "cell-editor-popup";
const DATE_FORMAT = "YYYY-MM-DD";
const MAX_QUANTITY = 100_000;

/** Whether a value is allowed. If it has a fault, the user is told. */
function passes(fault: string | undefined): boolean {
  if (fault) message.error({ content: fault, key: fault });
  return !fault;
}

/** Lays a React control over the cell. The edit ends when the control calls `commit`. */
class ControlEditor implements IEditor<string> {
  private value = "";
  private open?: { host: HTMLElement; root: Root };

  constructor(
    private readonly control: (value: string, commit: (value: string) => void) => ReactNode,
    private readonly faultOf: (value: unknown) => string | undefined,
  ) {}

  onStart({ container, referencePosition: { rect }, value, endEdit }: EditContext<string>): void {
    const host = container.appendChild(document.createElement("div"));
    host.className = "cell-editor";
    for (const side of ["left", "top", "width", "height"] as const) host.style[side] = `${rect[side]}px`;
    // VTable would take Enter and the arrows for itself.
    host.addEventListener("keydown", (event) => event.key === "Escape" || event.stopPropagation());
    const commit = (chosen: string) => {
      this.value = chosen;
      endEdit();
    };
    this.value = value;
    this.open = { host, root: createRoot(host) };
    this.open.root.render(this.control(value, commit));
  }

  getValue(): string {
    return this.value;
  }

  validateValue(value: unknown): boolean {
    return passes(this.faultOf(value));
  }

  isEditorElement(target: HTMLElement): boolean {
    return Boolean(this.open?.host.contains(target) || target.closest?.(`.${POPUP}`));
  }

  onEnd(): void {
    const { open } = this;
    this.open = undefined;
    // React can't unmount a root from inside one of that root's own handlers.
    queueMicrotask(() => {
      open?.root.unmount();
      open?.host.remove();
    });
  }
}

const ITEM_OPTIONS = items.map(({ item }) => ({ value: item, label: item }));

export const itemEditor = new ControlEditor(
  (value, commit) => (
    <Select
      aria-label="Item"
      autoFocus
      defaultOpen
      showSearch
      defaultValue={value}
      options={ITEM_OPTIONS}
      onSelect={commit}
      classNames={{ popup: { root: POPUP } }}
    />
  ),
  (value) => (items.some(({ item }) => item === value) ? undefined : "Pick an item from the catalogue."),
);

export const dateEditor = new ControlEditor(
  (value, commit) => (
    <DatePicker
      aria-label="Delivery"
      autoFocus
      defaultOpen
      allowClear={false}
      format={DATE_FORMAT}
      defaultValue={dayjs(value)}
      onChange={(date) => commit(date?.format(DATE_FORMAT) ?? value)}
      classNames={{ popup: { root: POPUP } }}
    />
  ),
  (value) => (dayjs(String(value)).format(DATE_FORMAT) === value ? undefined : `Enter a date as ${DATE_FORMAT}.`),
);

function faultOfQuantity(quantity: number): string | undefined {
  if (Number.isNaN(quantity)) return "Enter a quantity.";
  if (quantity <= 0) return "The quantity must be more than 0.";
  if (quantity > MAX_QUANTITY) return `The quantity can't be over ${formatCount(MAX_QUANTITY)}.`;
}

export class QuantityEditor extends AnyValueInput implements IEditor {
  getValue(): number {
    return toNumber(this.element?.value);
  }

  validateValue(value: unknown): boolean {
    return passes(faultOfQuantity(toNumber(value)));
  }
}
