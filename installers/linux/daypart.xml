<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-daypart">
    <comment>Daypart project</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="daypart"/>
    <glob pattern="*.daypart"/>
  </mime-type>
</mime-info>
