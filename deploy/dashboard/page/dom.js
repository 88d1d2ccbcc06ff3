// Builds the page from nodes, never from markup, so that message text stays text.

/** @param {string} namespace */
function maker(namespace) {
  /** @type {(tag: string, attributes: Record<string, any>, ...children: Child[]) => Element} */
  return (tag, attributes, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== false) element.setAttribute(name, value);
    }
    for (const child of children) if (child) element.append(child);
    return element;
  };
}

export const html = maker("http://www.w3.org/1999/xhtml");
export const svg = maker("http://www.w3.org/2000/svg");

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/**
 * Changes only what differs, so that focus and selected text outlive a refresh.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function show(parent, children) {
  children.forEach((wanted, index) => {
    const shown = parent.childNodes[index];
    if (!shown) {
      parent.append(wanted);
    } else if (shown.nodeName !== wanted.nodeName) {
      shown.replaceWith(wanted);
    } else if (shown instanceof Element && wanted instanceof Element) {
      for (const name of shown.getAttributeNames()) {
        if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
      }
      for (const { name, value } of Array.from(wanted.attributes)) {
        if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
      }
      show(shown, Array.from(wanted.childNodes));
    } else if (shown.nodeValue !== wanted.nodeValue) {
      shown.nodeValue = wanted.nodeValue;
    }
  });
  while (parent.childNodes.length > children.length) parent.childNodes[children.length].remove();
}
