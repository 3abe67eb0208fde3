/** @import { Shape } from "../geometry/shapes.js" */
import { boundsOnPage } from "../geometry/boxes.js";
import { rectangle } from "../geometry/shapes.js";

/**
 * How a document shows on the screenshot. The walk of a document makes one for each of its frames.
 * All places "on the page" are in CSS pixels of the top document, from the screenshot's corner.
 * @typedef {object} Opening
 * @property {number[]} toPage the matrix from the document's viewport to the page
 * @property {Shape[]} region what is seen of the document
 * @property {Shape[]} blockers where something above the document takes the clicks
 * @property {string | null} uncertain
 * @property {number} width of the page
 * @property {number} height of the page
 * @property {boolean} isScreen whether the page is just what the viewport shows now
 * @property {number} scale screenshot pixels to a CSS pixel
 */

export class View {
  /** @param {Opening} opening */
  constructor(opening) {
    this.opening = opening;
    this.page = rectangle(0, 0, opening.width, opening.height);
    this.scroll = [scrollX, scrollY];
    this.viewport = this.fromClient(new DOMRect(0, 0, innerWidth, innerHeight));
  }

  /** @param {DOMRect} rect */
  fromClient({ x, y, width, height }) {
    return boundsOnPage([x, y, width, height], this.opening.toPage);
  }

  /** @param {number[]} box */
  fromDocument([x, y, width, height]) {
    const client = [x - this.scroll[0], y - this.scroll[1], width, height];
    return boundsOnPage(client, this.opening.toPage);
  }

  /** @param {number} length */
  inPixels(length) {
    return Math.round(length * this.opening.scale * 10) / 10;
  }

  /** @param {Shape} shape */
  asBox({ left, top, right, bottom }) {
    return [left, top, right - left, bottom - top].map((length) => this.inPixels(length));
  }
}
