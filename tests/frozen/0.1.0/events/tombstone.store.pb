ú
acmekkkkkkkkkkkkkkkk 