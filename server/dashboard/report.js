// A report of any kind.
import { estimateView } from "./estimate.js";
import { frontView } from "./front.js";
import { linkView } from "./link.js";

/**
 * @param {AnyReport} report
 * @param {Record<string, string>} query
 * @returns {View}
 */
export function reportView(report, query = {}) {
  if (report.kind === "link") return linkView(report);
  return report.kind ? frontView(report, query) : estimateView(report);
}
