/* What a column's heading says of it. Case, and the marks between words, do not count. */
#ifndef LW_DATA_NAMES_HEADINGS_H
#define LW_DATA_NAMES_HEADINGS_H

typedef enum {
    LW_HEADING_PLAIN,
    LW_HEADING_INDEX,    /* the row numbers of pandas or R: "", "Unnamed: 0" */
    LW_HEADING_ID,       /* "id", "PassengerId", "file_name", "subject" */
    LW_HEADING_MAYBE_ID, /* an id if no value repeats: "sample", "trial", "index" */
    LW_HEADING_QUANTITY, /* a measurement even if it counts the rows: "time", "step" */
    LW_HEADING_CLASS,    /* "label", "digit", "cell type" */
} lw_heading_kind;

/* `heading` may be an entry's path, such as "obs/cell_id", or NULL. */
lw_heading_kind lw_heading_kind_of(const char *heading);

#endif
