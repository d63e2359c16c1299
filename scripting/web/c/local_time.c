// Local time in the player's time zone. The linker puts these in place of the C library's
// functions, which know only UTC.

#include <time.h>

// How many seconds local time is ahead of UTC at this Unix time.
__attribute__((import_module("worker"), import_name("utc_offset"))) int utc_offset(double moment);

struct tm *__wrap_localtime_r(const time_t *moment, struct tm *parts) {
  int offset = utc_offset(*moment);
  time_t shifted = *moment + offset;
  if (!gmtime_r(&shifted, parts)) return NULL;
  parts->tm_gmtoff = offset;
  return parts;
}

time_t __wrap_mktime(struct tm *parts) {
  time_t as_utc = timegm(parts);
  if (as_utc == -1) return -1;
  time_t guess = as_utc - utc_offset(as_utc);
  return as_utc - utc_offset(guess);
}
