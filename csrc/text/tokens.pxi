"""Text to integers and back. `offsets` always holds each document's first token, then the total."""

cdef struct Slot:
    uint32_t hashed
    int32_t term  # from 1; 0 if the slot is free


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return byte == 32 or 9 <= byte <= 13


cdef class Interner:
    """Numbers the distinct runs of bytes between ASCII spaces, in order of first appearance."""

    cdef Slot* slots
    cdef uint32_t mask
    cdef object memory
    cdef list terms
    cdef readonly int64_t bytes_held

    def __init__(self):
        self.terms = []
        self.resize(1 << 12)

    def __len__(self):
        return len(self.terms)

    cdef resize(self, int64_t size):
        cdef uint64_t[::1] memory = np.zeros(size, np.uint64)
        cdef Slot* slots = <Slot*>&memory[0]
        cdef uint32_t i, at
        for i in range(self.mask + 1 if self.slots else 0):
            if self.slots[i].term:
                at = self.slots[i].hashed & (size - 1)
                while slots[at].term:
                    at = (at + 1) & (size - 1)
                slots[at] = self.slots[i]
        self.slots = slots
        self.mask = size - 1
        self.memory = memory

    cdef inline int32_t number(self, const char* text, Py_ssize_t length, uint32_t hashed) except -1:
        cdef uint32_t at = hashed & self.mask
        cdef bytes known
        while self.slots[at].term:
            if self.slots[at].hashed == hashed:
                known = <bytes>self.terms[self.slots[at].term - 1]
                if len(known) == length and memcmp(<char*>known, text, length) == 0:
                    return self.slots[at].term - 1
            at = (at + 1) & self.mask
        self.terms.append(text[:length])
        self.bytes_held += length + 100
        self.slots[at] = Slot(hashed, len(self.terms))
        if 3 * len(self.terms) > self.mask:
            self.resize(4 * (<int64_t>self.mask + 1))
        return len(self.terms) - 1

    def split(self, bytes text):
        """Split lines that each end in a newline. Returns term numbers, offsets and the new terms."""
        cdef const uint8_t* byte = text
        cdef const uint8_t* end = byte + text.rfind(b"\n") + 1
        cdef const uint8_t* start
        cdef int32_t[::1] terms = np.empty(len(text) // 2 + 1, np.int32)
        cdef int64_t[::1] offsets = np.zeros(text.count(b"\n") + 1, np.int64)
        cdef int64_t n = 0
        cdef int64_t line = 0
        cdef int64_t known = len(self.terms)
        cdef uint64_t hashed
        while byte < end:
            if not is_space(byte[0]):
                start = byte
                hashed = 0
                while not is_space(byte[0]):
                    hashed = hashed * 33 + byte[0]
                    byte += 1
                terms[n] = self.number(<const char*>start, byte - start, scramble(hashed, 0) >> 32)
                n += 1
            if byte[0] == 10:
                line += 1
                offsets[line] = n
            byte += 1
        return np.asarray(terms)[:n], np.asarray(offsets), self.terms[known:]


def expand(const int32_t[::1] terms, const int64_t[::1] offsets, const int64_t[::1] starts, const int32_t[::1] items):
    """Replace each term t by items[starts[t]:starts[t + 1]]. Returns the items and their offsets."""
    cdef int64_t n = 0
    cdef int64_t document, i, j
    for i in range(terms.shape[0]):
        n += starts[terms[i] + 1] - starts[terms[i]]
    cdef int32_t[::1] out = np.empty(n, np.int32)
    cdef int64_t[::1] out_offsets = np.zeros(offsets.shape[0], np.int64)
    n = 0
    with nogil:
        for document in range(offsets.shape[0] - 1):
            for i in range(offsets[document], offsets[document + 1]):
                j = starts[terms[i]]
                while j < starts[terms[i] + 1]:
                    out[n] = items[j]
                    n += 1
                    j += 1
            out_offsets[document + 1] = n
    return np.asarray(out), np.asarray(out_offsets)


def tally(const int32_t[::1] words, const int64_t[::1] offsets, int64_t first_document, int64_t[:, ::1] found):
    """Add to each word's row of `found`: its tokens, its documents, and 1 + the last document it was in."""
    cdef int64_t document, i
    with nogil:
        for document in range(offsets.shape[0] - 1):
            for i in range(offsets[document], offsets[document + 1]):
                found[words[i], 0] += 1
                found[words[i], 1] += found[words[i], 2] != first_document + document + 1
                found[words[i], 2] = first_document + document + 1


def shuffle(int32_t[::1] words, const int64_t[::1] offsets, uint64_t key):
    """Shuffle each document in place, by a key drawn from its words."""
    cdef int64_t document, i, j, start
    cdef uint64_t own_key
    with nogil:
        for document in range(offsets.shape[0] - 1):
            start = offsets[document]
            own_key = content_key(key, &words[start], offsets[document + 1] - start)
            for i in range(1, offsets[document + 1] - start):
                j = scramble(own_key, i) % <uint64_t>(i + 1)
                words[start + i], words[start + j] = words[start + j], words[start + i]


def join_words(const int32_t[::1] words, const int64_t[::1] offsets, const int64_t[::1] starts, bytes spellings):
    """A line for each document. Word w is spellings[starts[w]:starts[w + 1]]."""
    cdef const char* spelling = spellings
    cdef int64_t n = offsets.shape[0]
    cdef int64_t document, i, length
    for i in range(words.shape[0]):
        n += starts[words[i] + 1] - starts[words[i]] + 1
    cdef uint8_t[::1] text = np.empty(n, np.uint8)
    n = 0
    with nogil:
        for document in range(offsets.shape[0] - 1):
            for i in range(offsets[document], offsets[document + 1]):
                length = starts[words[i] + 1] - starts[words[i]]
                memcpy(&text[n], spelling + starts[words[i]], length)
                text[n + length] = 32
                n += length + 1
            n += offsets[document] == offsets[document + 1]
            text[n - 1] = 10
    return (<char*>&text[0])[:n]


def content_keys(const int32_t[::1] words, const int64_t[::1] offsets, uint64_t seed):
    """A random number for each document, which documents with the same bag of words share."""
    cdef uint64_t[::1] keys = np.empty(offsets.shape[0] - 1, np.uint64)
    cdef int64_t document
    with nogil:
        for document in range(keys.shape[0]):
            keys[document] = content_key(seed, &words[offsets[document]], offsets[document + 1] - offsets[document])
    return np.asarray(keys)
