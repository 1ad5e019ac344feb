#pragma once

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#ifdef __cplusplus
extern "C" {
#endif

/* A size, an offset or an enumerator's value. A list ends with a null name. */
struct layout_fact {
  const char* name;
  long value;
};

/* c_layout.c is compiled once with each header. */
extern const struct layout_fact released_layout[];
extern const struct layout_fact present_layout[];

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */
