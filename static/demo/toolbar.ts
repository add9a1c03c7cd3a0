// The warehouse filter and the pager.

import type { ListTable } from "@visactor/vtable";
import { element } from "./dom.ts";
import { formatCount } from "./format.ts";
import { WAREHOUSES, type OrderLine } from "./orders.ts";

const PAGE_SIZE = 100;

const warehouse = element("warehouse", HTMLSelectElement);
const paged = element("paged", HTMLInputElement);
const previous = element("previous-page", HTMLButtonElement);
const next = element("next-page", HTMLButtonElement);
const agentsFilter = new Option("The agent's filter");

export function connectToolbar(table: ListTable, records: OrderLine[], onViewChange: () => void): void {
  const turnTo = (currentPage: number) => {
    table.updatePagination({ perPageCount: PAGE_SIZE, currentPage });
    table.scrollTop = 0;
    onViewChange();
  };
  const applyFilter = () => {
    if (!agentsFilter.selected) {
      table.updateFilterRules(warehouse.value ? [{ filterKey: "warehouse", filteredValues: [warehouse.value] }] : []);
      drawFilter(table);
    }
    turnTo(0);
  };

  warehouse.append(...WAREHOUSES.map((name) => new Option(name)));
  warehouse.onchange = applyFilter;
  paged.onchange = () => {
    // `updatePagination` can't switch paging on or off; VTable decides that when it takes its records.
    table.pagination = paged.checked ? { perPageCount: PAGE_SIZE, currentPage: 0 } : undefined;
    table.setRecords(records);
    applyFilter();
  };
  previous.onclick = () => turnTo(currentPage(table) - 1);
  next.onclick = () => turnTo(currentPage(table) + 1);
}

/** Shows the filter that the grid has. `where` is the condition of an agent's. */
export function drawFilter(table: ListTable, where?: string): void {
  warehouse.title = where ?? "";
  if (where !== undefined) {
    warehouse.append(agentsFilter);
    agentsFilter.selected = true;
    return;
  }
  const rule = table.dataSource.dataConfig?.filterRules?.[0];
  agentsFilter.selected = false;
  agentsFilter.remove();
  warehouse.value = String((rule && "filteredValues" in rule && rule.filteredValues?.[0]) || "");
}

export function drawPager(table: ListTable): void {
  const page = currentPage(table) + 1;
  const pages = Math.max(1, Math.ceil(table.getFilteredRecords().length / PAGE_SIZE));
  element("pager", HTMLElement).hidden = !table.pagination;
  element("page-number", HTMLElement).textContent = `Page ${formatCount(page)} of ${formatCount(pages)}`;
  previous.disabled = page <= 1;
  next.disabled = page >= pages;
}

function currentPage(table: ListTable): number {
  return table.pagination?.currentPage ?? 0;
}
