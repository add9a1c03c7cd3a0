// What a user can do with orders: search, approve, delete, and send reminders.

import type { ListTable } from "@visactor/vtable";
import { Button, Form, Input, message, Modal, notification, Select } from "antd";
import { formatMoney } from "../../format.ts";
import { Panel } from "../layout.tsx";
import { orders, reminded, STATUSES, type Order } from "./data.ts";
import { createOrdersGrid } from "./orders-grid.ts";

interface Search {
  text?: string;
  status?: Order["status"];
}

const REQUEST_MS = 150;
const STATUS_OPTIONS = Object.entries(STATUSES).map(([value, { label }]) => ({ value, label }));

let table: ListTable | undefined;
let search: Search = {};

/** Stands for a round trip to a server. */
const request = () => new Promise((resolve) => setTimeout(resolve, REQUEST_MS));

function showOrders(): void {
  const text = search.text?.trim().toLowerCase() ?? "";
  const matches = ({ id, supplier, status }: Order) =>
    `${id} ${supplier}`.toLowerCase().includes(text) && status === (search.status ?? status);
  table?.setRecords(text || search.status ? orders.filter(matches) : orders);
}

function approve(order: Order): void {
  Modal.confirm({
    title: `Approve ${order.id}?`,
    content: `${order.supplier} will be sent an order for ${formatMoney(order.total)}.`,
    async onOk() {
      await request();
      order.status = "A";
      table?.renderWithRecreateCells();
      message.success(`${order.id} approved`);
    },
  });
}

function remove(order: Order): void {
  if (!confirm(`Delete ${order.id}?`)) return;
  orders.splice(orders.indexOf(order), 1);
  showOrders();
  message.success(`${order.id} deleted`);
}

async function sendReminders(): Promise<void> {
  const ids = orders.filter(({ ticked }) => ticked).map(({ id }) => id);
  if (ids.length === 0) return void message.warning("Tick at least one order first.");
  await request();
  reminded.push(...ids);
  const description = ids.length === 1 ? "1 order" : `${ids.length} orders`;
  notification.success({ title: "Reminders sent", description, placement: "bottomRight" });
}

function createGrid(container: HTMLElement): ListTable {
  table = createOrdersGrid(container, orders, { approve, remove });
  return (window.erp.tables.orders = table);
}

export function OrdersPanel() {
  const onSearch = (_changed: Search, all: Search) => {
    search = all;
    showOrders();
  };
  return (
    <Panel title="Orders" createGrid={createGrid}>
      <Form name="search" layout="inline" onValuesChange={onSearch}>
        <Form.Item label="Search" name="text">
          <Input placeholder="Order or supplier" allowClear />
        </Form.Item>
        <Form.Item label="Status" name="status">
          <Select placeholder="Any" options={STATUS_OPTIONS} allowClear style={{ width: 130 }} />
        </Form.Item>
      </Form>
      <Button type="primary" onClick={sendReminders}>
        Send reminders
      </Button>
    </Panel>
  );
}
