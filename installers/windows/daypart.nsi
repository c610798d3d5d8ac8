; Installs for the current user, so that a scheduler needs no administrator.
; Expects BUNDLE, ICON, KILOBYTES, OUT and VERSION to be defined.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh

!define PROGRAM "$INSTDIR\daypartw.exe"
!define CLASSES "Software\Classes"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\Daypart"

Name "Daypart"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Daypart"
BrandingText "Daypart ${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Only Daypart's own files, so that a project saved beside them survives.
!macro RemoveProgram
  ${Do}
    ClearErrors
    Delete "${PROGRAM}"
    Delete "$INSTDIR\daypart.exe"
    ${IfNot} ${Errors}
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close Daypart, then retry." /SD IDCANCEL IDCANCEL`
      Abort "Daypart is running."
    ${EndIf}
  ${Loop}
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Daypart.lnk" "${PROGRAM}"

  WriteRegStr HKCU "${CLASSES}\.daypart" "" "Daypart.Project"
  WriteRegStr HKCU "${CLASSES}\Daypart.Project" "" "Daypart project"
  WriteRegStr HKCU "${CLASSES}\Daypart.Project\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${CLASSES}\Daypart.Project\shell\open\command" "" '"${PROGRAM}" "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${UNINSTALL}" "DisplayName" "Daypart"
  WriteRegStr HKCU "${UNINSTALL}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL}" "DisplayIcon" "${PROGRAM},0"
  WriteRegStr HKCU "${UNINSTALL}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Daypart.lnk"
  DeleteRegKey HKCU "${CLASSES}\.daypart"
  DeleteRegKey HKCU "${CLASSES}\Daypart.Project"
  DeleteRegKey HKCU "${UNINSTALL}"
  !insertmacro AnnounceFileTypes
SectionEnd
