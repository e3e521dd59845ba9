"""The limits of size. docs/scaling.md lists them."""

MAX_TOPICS = 30_000  # a sparse row packs the topic into 15 bits
MAX_DOCUMENT_TOKENS = 2**24  # a document's counts must be exact as float32
MAX_DOCUMENTS = 2**31 - 1
MAX_WORD_COUNT = 2**31 - 1
MAX_WORDS = 50_000_000
MAX_LINE_CHARACTERS = 2**28
MAX_COLUMNS = 16_384  # as many as a spreadsheet has
MAX_WORKBOOK_ROWS = 1_048_576  # as many as a sheet has
MAX_WORKBOOK_ROW_BYTES = MAX_LINE_CHARACTERS  # of XML
MAX_NESTING_DEPTH = 200  # of the objects and arrays in a JSON record
MAX_KEYS = 1000  # of records, where each new key adds a cell to every other record
MAX_GUIDED = 5000  # topics with seeds or labels
MAX_SEED_WORDS = 100_000
MAX_FEATURES = 500  # that terms make: a factor has one for each level
MAX_RANKED = 100  # topics that `assign` gives a row
MAX_NAME_CHARACTERS = 200
MAX_STARTS = 1000
MAX_THREADS = 1024
MAX_SEED = 2**63
PRIOR_RANGE = (1e-9, 1e6)  # products of priors and counts stay inside float32
