// Listing and classifying the files that are dropped or chosen. An entry is {name, file}, where
// `name` is a relative path and `file` is undefined if the browser cannot open it.

const FONT_SIGNATURES = [
  "\0\x01\0\0",
  "OTTO",
  "true",
  "ttcf",
  "wOFF",
  "wOF2",
  "PK\x03\x04",
  "\x80\x01",
  "%!PS-A",
];
const SIGNATURE_LENGTH = 6;
const IMAGE_NAME_PATTERN = /\.(heic|heif|avif|tiff?|pdf|png|jpe?g)$/i; // for when the browser gives no type
const SYSTEM_FILE_PATTERN = /(^|\/)(\._[^/]*|\.DS_Store|__MACOSX|\.git)(\/|$)/;

/** Whether `path` is metadata of an operating system or of Git. */
export const isSystemFile = (path) => SYSTEM_FILE_PATTERN.test(path);

/** Return the first bytes of `file` as a string, or null if it cannot be read. */
export async function readSignature(file) {
  const buffer = await file
    ?.slice(0, SIGNATURE_LENGTH)
    .arrayBuffer()
    .catch(() => null);
  return buffer ? String.fromCharCode(...new Uint8Array(buffer)) : null;
}

/** Whether `file` is a font or a zip, by one of `suffixes` or by its first bytes. */
export async function isFontFile(file, suffixes) {
  if (suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix))) return true;
  const signature = await readSignature(file);
  return FONT_SIGNATURES.some((prefix) => signature?.startsWith(prefix));
}

/** Return a copy of `file` that stays readable if the original is moved. */
export async function copyFile(file) {
  try {
    return new File([await file.arrayBuffer()], file.name, { type: file.type });
  } catch (error) {
    throw new Error(`${file.name} cannot be read. Choose it again.`, { cause: error });
  }
}

export const isImageFile = (file) => file.type.startsWith("image/") || IMAGE_NAME_PATTERN.test(file.name);

export const convertToEntries = (files) =>
  [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));

const callOrUndefined = (executor) => new Promise(executor).catch(() => undefined);

/** Return the entries under a FileSystemEntry, recursively. */
export async function listEntries(root) {
  const name = root.fullPath.slice(1);
  if (isSystemFile(name)) return [];
  if (root.isFile) return [{ name, file: await callOrUndefined((...callbacks) => root.file(...callbacks)) }];
  const reader = root.createReader();
  const entryLists = [];
  for (;;) {
    const children = await callOrUndefined((...callbacks) => reader.readEntries(...callbacks));
    if (!children) return [...entryLists.flat(), { name }];
    if (!children.length) return entryLists.flat();
    for (const child of children) entryLists.push(await listEntries(child));
  }
}
