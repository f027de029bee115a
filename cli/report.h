/* --report, for any command: list CLI_REPORT_FLAG among its flags. main.c checks the path before
 * the job and saves the result after it; cli_flag(call, "report") tells whether it was given. */
#ifndef LW_CLI_REPORT_H
#define LW_CLI_REPORT_H

#include "core/settings.h"

#define CLI_REPORT_FLAG                                                                            \
    {                                                                                              \
        "report", LW_SET_STRING, .argument = "FILE.html",                                          \
                                 .help = "also write a report with figures, which works offline"   \
    }

#endif
