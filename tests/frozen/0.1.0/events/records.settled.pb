Z
acmekkkkkkkkkkkkkkkk 