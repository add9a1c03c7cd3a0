// What the shell and the modules are built from.

import type { ListTable } from "@visactor/vtable";
import { useEffect, useRef, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { element } from "../dom.ts";

export function mount(page: ReactNode): void {
  createRoot(element("root", HTMLElement)).render(page);
}

interface PanelProps {
  title: string;
  /** The toolbar. */
  children: ReactNode;
  /** Called once, when the grid's container is in the page. */
  createGrid(container: HTMLElement): ListTable;
}

/** A titled card that holds a toolbar and a grid. */
export function Panel({ title, children, createGrid }: PanelProps) {
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const table = container.current && createGrid(container.current);
    return () => table?.release();
  }, [createGrid]);
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {children}
      </header>
      <div className="grid" ref={container} />
    </section>
  );
}
