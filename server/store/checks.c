#include "store/checks.h"

/* A statement that is about a subject takes it as its first four parameters. */
#define SUBJECT_VALUES(subject)                                                                    \
    SQL_TEXT((subject)->project), SQL_TEXT((subject)->design), SQL_TEXT((subject)->branch),        \
        SQL_TEXT((subject)->commit)
#define PLACE_OF_SUBJECT                                                                           \
    "(SELECT place FROM checks INDEXED BY checks_by_run"                                           \
    " WHERE project = ?1 AND design = ?2 AND branch = ?3 AND commit_name = ?4 LIMIT 1)"
#define NO_BOUND "9223372036854775807"

static bool keep_report(Connection *writer, const StoredReport *report) {
    return reports_insert(writer, report) && reports_keep(writer, report->key->report_id);
}

static bool insert_check(Connection *writer, void *context) {
    const StoredCheck *check = context;
    return keep_report(writer, check->report) &&
           (!check->baseline_report || keep_report(writer, check->baseline_report)) &&
           connection_run(writer,
                          "INSERT INTO projects (name, checks, last_status, last_checked_at)"
                          " VALUES (?1, 1, ?2, ?3) ON CONFLICT (name) DO UPDATE"
                          " SET checks = checks + 1, last_status = ?2, last_checked_at = ?3",
                          SQL_VALUES(SQL_TEXT(check->subject.project), SQL_TEXT(check->status),
                                     SQL_TEXT(check->created_at))) &&
           connection_run(
               writer,
               "INSERT INTO checks (project, design, branch, commit_name, id, target, status,"
               " created_at, report_id, baseline_report_id, body, place)"
               " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11,"
               " coalesce(" PLACE_OF_SUBJECT ", (SELECT max(number) + 1 FROM checks), 1))",
               SQL_VALUES(SUBJECT_VALUES(&check->subject), SQL_TEXT(check->id),
                          SQL_TEXT(check->target), SQL_TEXT(check->status),
                          SQL_TEXT(check->created_at), SQL_TEXT(check->report->key->report_id),
                          SQL_TEXT(check->baseline_report_id), SQL_TEXT(check->body)));
}

bool store_put_check(Store *store, const StoredCheck *check) {
    return store_write(store, STORE_DURABLY, insert_check, (void *)check);
}

QordStatus store_get_check(Store *store, const char *id, bool with_report, Buffer *json) {
    const char *sql =
        with_report ? "SELECT json_insert(checks.body, '$.report',"
                      " json(CAST(reports.body AS TEXT))) || char(10)"
                      " FROM checks JOIN reports ON reports.id = report_id WHERE checks.id = ?"
                    : "SELECT body FROM checks WHERE id = ?";
    return store_read(store, (Query){sql, SQL_VALUES(SQL_TEXT(id)), json, 1});
}

#define BASELINE_SQL(index, filter)                                                                \
    "SELECT * FROM (SELECT body FROM checks INDEXED BY " index                                     \
    " WHERE project = ?1 AND design = ?2 AND branch = ?5 AND status = 'pass'" filter               \
    " AND place < coalesce(iif(?3 = ?5, " PLACE_OF_SUBJECT ", NULL), " NO_BOUND ")"                \
    " ORDER BY place DESC, number DESC LIMIT 1)"

QordStatus store_find_baseline(Store *store, const CheckSubject *subject, const char *branch,
                               const char *target, Buffer *json) {
    const char *sql = BASELINE_SQL("baselines_by_target", " AND target = ?6") //
        " UNION ALL " BASELINE_SQL("baselines", "");
    const Value *values = SQL_VALUES(SUBJECT_VALUES(subject), SQL_TEXT(branch), SQL_TEXT(target));
    return store_read(store, (Query){sql, values, json, 1});
}

/* The passes and the failures are each read in order from the index, and merged, so one index
 * serves with and without a status. One row more than the page tells whether another follows. */
#define WITH_STATUS(index, filter, status)                                                         \
    "SELECT * FROM (SELECT number FROM checks INDEXED BY " index " WHERE project = ?1" filter      \
    " AND status = " status " AND coalesce(?5, " status ") = " status " AND number < ?6"           \
    " ORDER BY number DESC LIMIT ?7 + 1)"
// clang-format off
#define LIST_SQL(index, filter)                                                                    \
    ("WITH found AS (" WITH_STATUS(index, filter, "'pass'")                                        \
     "               UNION ALL " WITH_STATUS(index, filter, "'fail'") "),"                         \
     " newest AS (SELECT number FROM found ORDER BY number DESC LIMIT ?7),"                        \
     " page AS (SELECT c.number, json_object('id', c.id, 'project', project, 'design', design,"    \
     "   'branch', branch, 'commit', commit_name, 'status', status,"                               \
     "   'reasons', json(json_extract(c.body, '$.reasons')), 'created_at', c.created_at,"          \
     "   'report_id', report_id, 'target', target, 'fits', json(iif(fits, 'true', 'false')),"      \
     "   'lut_estimated', lut, 'ff_estimated', ff, 'dsp_estimated', dsp,"                          \
     "   'bram_36k_estimated', bram_36k, 'uram_estimated', uram,"                                  \
     "   'latency_cycles', latency_cycles, 'interval_cycles', interval_cycles) AS entry"           \
     "   FROM newest CROSS JOIN checks c USING (number) CROSS JOIN reports r ON r.id = report_id"  \
     "   ORDER BY c.number DESC LIMIT ?7)"                                                         \
     " SELECT json_object('checks', json_group_array(json(entry)), 'next_cursor',"                 \
     "   iif((SELECT count(*) FROM found) > ?7, CAST(min(number) AS TEXT), NULL)) FROM page")
// clang-format on

static const char *list_sql(const CheckSubject *subject) {
    if (subject->commit && subject->design && subject->branch)
        return LIST_SQL("checks_by_run", " AND design = ?2 AND branch = ?3 AND commit_name = ?4");
    if (subject->commit)
        return LIST_SQL("checks_by_commit",
                        " AND commit_name = ?4 AND design = coalesce(?2, design)"
                        " AND branch = coalesce(?3, branch)");
    if (subject->design && subject->branch)
        return LIST_SQL("checks_by_design_and_branch", " AND design = ?2 AND branch = ?3");
    if (subject->design)
        return LIST_SQL("checks_by_design", " AND design = ?2");
    return subject->branch ? LIST_SQL("checks_by_branch", " AND branch = ?3")
                           : LIST_SQL("checks_by_project", "");
}

bool store_list_checks(Store *store, const HistoryPage *page, Buffer *json) {
    const Value *values =
        SQL_VALUES(SUBJECT_VALUES(&page->subject), SQL_TEXT(page->status),
                   SQL_INTEGER(page->cursor ? page->cursor : INT64_MAX), SQL_INTEGER(page->limit));
    return store_read(store, (Query){list_sql(&page->subject), values, json, 1}) == QORD_OK;
}

bool store_list_projects(Store *store, const HistoryPage *page, Buffer *json) {
    const char *sql =
        "WITH found AS (SELECT * FROM projects"
        "   WHERE name > iif(?1, (SELECT name FROM projects WHERE number = ?1), '')"
        "   ORDER BY name LIMIT ?2 + 1),"
        " page AS (SELECT * FROM found ORDER BY name LIMIT ?2)"
        " SELECT json_object('projects', json_group_array(json_object('name', name,"
        "   'checks', checks, 'last_status', last_status, 'last_checked_at', last_checked_at)),"
        "   'next_cursor', iif((SELECT count(*) FROM found) > ?2,"
        "     (SELECT CAST(number AS TEXT) FROM page ORDER BY name DESC LIMIT 1), NULL)) FROM page";
    const Value *values = SQL_VALUES(SQL_INTEGER(page->cursor), SQL_INTEGER(page->limit));
    return store_read(store, (Query){sql, values, json, 1}) == QORD_OK;
}
