// What the browser keeps between visits. It may refuse, and then nothing is kept.

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`lda ${key}`));
  } catch {
    return null;
  }
}

export function keep(key, value) {
  try {
    localStorage.setItem(`lda ${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
