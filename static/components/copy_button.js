// A button that copies text to the clipboard.

import { setState } from "../store/store.js";
import { createButton } from "./widgets.js";

const CONFIRMATION_MS = 2000;

/** If the browser denies clipboard access, as it does over plain HTTP, the text is shown to copy by hand. */
export function createCopyButton(label, getText) {
  const button = createButton(label, async () => {
    try {
      await navigator.clipboard.writeText(getText());
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), CONFIRMATION_MS);
    } catch {
      setState({ notification: { message: getText() } });
    }
  });
  return button;
}
