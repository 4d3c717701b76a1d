#include "common.h"

typedef struct { float range; int hits; } Record;
static void probe(Record *record, int x) { record->hits = 1; if (EITHER(x > 8, true)) record->range = x / 64.0f; }
PAINT { Record record; probe(&record, X); HERE = grey(record.range); }
