// Made-up products, and what each is built from.

import { roundToCents } from "../grids.ts";

export interface Part {
  code: string;
  name: string;
  /** How many go into one of its parent. */
  qty: number;
  /** For an assembly, the sum of its parts' costs. */
  unitCost: number;
  cost: number;
  /** Assemblies are not kept in stock. */
  stock?: number;
  /** How many more it takes to build one of its parent. */
  shortage?: number;
  children?: Part[];
}

function part(code: string, name: string, qty: number, unitCost: number, stock: number): Part {
  return { code, name, qty, unitCost, cost: roundToCents(qty * unitCost), stock, shortage: Math.max(0, qty - stock) };
}

function assembly(code: string, name: string, qty: number, children: Part[]): Part {
  const unitCost = roundToCents(children.reduce((sum, { cost }) => sum + cost, 0));
  return { code, name, qty, unitCost, cost: roundToCents(qty * unitCost), children };
}

export const parts = [
  assembly("CV-100", "Belt conveyor", 1, [
    assembly("CV-110", "Drive unit", 1, [
      part("MT-015", "Gear motor 1.5 kW", 1, 480, 6),
      part("BR-205", "Ball bearing 6205", 4, 12, 1),
      part("CP-028", "Flexible jaw coupling with polyurethane spider and keyed 28 mm bore, zinc plated", 1, 36.5, 14),
    ]),
    assembly("CV-120", "Frame section", 3, [
      part("PF-404", "Aluminium profile 40 × 40", 4, 18.2, 120),
      part("BT-008", "Hex bolt M8", 24, 0.12, 10),
      part("FT-012", "Levelling foot", 2, 5.4, 48),
    ]),
    part("BL-600", "Oil-resistant PVC belt, 600 mm wide, with welded guide profile and endless splice", 1, 215, 0),
  ]),
  assembly("PS-200", "Pump skid", 1, [
    assembly("PS-210", "Pump set", 2, [
      part("PM-050", "Centrifugal pump", 1, 640, 3),
      part("SL-032", "Mechanical seal", 2, 27.75, 1),
    ]),
    assembly("PS-220", "Pipework", 1, [
      part("VL-050", "Ball valve DN50", 4, 36, 22),
      part("GK-050", "Gasket DN50", 12, 0.85, 300),
    ]),
    part("BS-001", "Welded base", 1, 190, 2),
  ]),
  assembly("CB-300", "Control cabinet", 1, [
    part("EN-806", "Powder-coated steel enclosure 800 × 600 × 300 with mounting plate and cable glands", 1, 155, 4),
    part("CB-032", "Circuit breaker 32 A", 6, 19.2, 2),
    part("TB-025", "Terminal block", 40, 0.45, 500),
  ]),
];
