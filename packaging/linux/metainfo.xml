<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>@APP_ID@</id>
  <name>@NAME@</name>
  <summary>@SUMMARY@</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      @NAME@ lets the Codex coding agent work with any model gateway, hosted or local.
      It sits in the tray, keeps your keys in the system keychain, and switches gateways
      with one click, even in the middle of a thread.
    </p>
  </description>
  <launchable type="desktop-id">@APP_ID@.desktop</launchable>
  <provides>
    <binary>patchbay</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>
